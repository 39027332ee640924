"""The tables of the archive's SQLite file, which holds everything that cannot be computed again."""

FILE = "archive.db"
REMEDY = "Run `cutline archive repair` to save what can be read."

_VERSION_1 = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO facts VALUES ('identity', lower(hex(randomblob(16))));
CREATE TABLE pictures (id INTEGER PRIMARY KEY AUTOINCREMENT, digest TEXT NOT NULL UNIQUE, jpeg BLOB NOT NULL);
CREATE TABLE bands (
    band INTEGER, picture INTEGER REFERENCES pictures ON DELETE CASCADE, bits BLOB,
    PRIMARY KEY (band, picture, bits)
) WITHOUT ROWID;
CREATE INDEX bands_by_picture ON bands (picture);
CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE, picture INTEGER REFERENCES pictures,
    entry TEXT NOT NULL
);
CREATE INDEX entries_by_picture ON entries (picture);
CREATE VIRTUAL TABLE words USING fts5 (text, tokenize = 'unicode61 remove_diacritics 2');
CREATE TABLE vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, model TEXT NOT NULL, owner INTEGER NOT NULL,
    vector BLOB NOT NULL
);
CREATE INDEX vectors_by_space ON vectors (kind, model);
CREATE INDEX vectors_by_owner ON vectors (owner, kind, model);
CREATE TABLE seen (
    origin TEXT, stamp TEXT, entry INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE,
    PRIMARY KEY (origin, stamp)
) WITHOUT ROWID;
CREATE INDEX seen_by_entry ON seen (entry);
CREATE TABLE finished (origin TEXT PRIMARY KEY, stamp TEXT NOT NULL, used TEXT NOT NULL) WITHOUT ROWID
"""

# Vectors may now be of the kind "candidates", and a corrected entry is still known by its earlier keys.
_VERSION_2 = """
CREATE TABLE former_keys (
    key TEXT PRIMARY KEY, entry INTEGER NOT NULL REFERENCES entries ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX former_keys_by_entry ON former_keys (entry)
"""

MIGRATIONS = [_VERSION_1.split(";"), _VERSION_2.split(";")]
