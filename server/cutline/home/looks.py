"""The history's index of pictures: the hashes and embeddings by which a copy is looked up."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cutline.home.history import History


class Look(NamedTuple):
    """One view of a check's picture, or of one of its parts."""

    check_id: str
    name: str
    picture: str
    """The SHA-256 of the picture."""
    hash: bytes
    embedding: bytes
    """Empty where no model was at hand."""


def store(history: History, check_id: str, model: str, looks: Sequence[Look]) -> None:
    """Replace a check's looks, unless it was deleted meanwhile. `model` made the embeddings."""
    with history.transaction(write=True) as db:
        if db.execute("UPDATE entries SET looked = ? WHERE id = ?", [model, check_id]).rowcount:
            db.execute("DELETE FROM looks WHERE check_id = ?", [check_id])
            db.executemany("INSERT INTO looks VALUES (?, ?, ?, ?, ?)", looks)


def before(history: History, check_id: str, model: str) -> list[Look]:
    """The looks of earlier checks, newest first. Embeddings by another model are left out."""
    query = (
        "SELECT check_id, name, looks.picture, hash, iif(looked = ?, embedding, x'') FROM entries"
        " JOIN looks ON check_id = id WHERE number < (SELECT number FROM entries WHERE id = ?)"
        " ORDER BY number DESC"
    )
    with history.transaction() as db:
        return [Look(*row) for row in db.execute(query, [model, check_id])]


def remarked(history: History) -> set[str]:
    """The digests of the pictures in checks that have a rating or a note."""
    query = "SELECT looks.picture FROM entries JOIN looks ON check_id = id WHERE rating > '' OR noted"
    with history.transaction() as db:
        return {row[0] for row in db.execute(query)}


def lacking(history: History, model: str, most: int) -> list[str]:
    """The finished checks that have no looks, or none by this `model` if one is named. Rated ones lead."""
    query = (
        "SELECT id FROM entries WHERE (looked IS NULL OR (?1 > '' AND looked != ?1))"
        " AND id NOT IN (SELECT id FROM checks WHERE state = 'running')"
        " ORDER BY rating > '' DESC, number DESC LIMIT ?2"
    )
    with history.transaction() as db:
        return [row[0] for row in db.execute(query, [model, most])]


def add_copies(history: History, check_id: str, pictures: Iterable[str]) -> None:
    """Record that the pictures with these digests are copies of a check's."""
    with history.transaction(write=True) as db:
        query = "INSERT OR IGNORE INTO copies SELECT id, ? FROM checks WHERE id = ?"
        db.executemany(query, [(picture, check_id) for picture in pictures])
