"""What the user writes on a check: a note, a rating, and the organisation that signs it."""

import unicodedata

from cutline import limits
from cutline.errors import TooLarge
from cutline.messages import say
from cutline.values.encoding import clean_text

_LINE_CHARACTERS = 200


def read_rating(typed: str | None) -> str:
    return _line(typed or "", say("The rating is longer than {most} characters.", most=_LINE_CHARACTERS))


def read_organisation(typed: str) -> str:
    return _line(typed, say("The name is longer than {most} characters.", most=_LINE_CHARACTERS))


def _line(typed: str, too_long: str) -> str:
    """Put text on one line. Text with nothing to see is empty."""
    shown = "".join(" " if unicodedata.category(c) == "Cc" else c for c in clean_text(typed[:100_000]))
    if len(line := " ".join(shown.split())) > _LINE_CHARACTERS:
        raise TooLarge(too_long)
    return line if any(unicodedata.category(c) not in ("Cf", "Zs") for c in line) else ""


def edited_note(current: str, edited: str, previous: str | None) -> str:
    """The note to store, when the user changed `previous` into `edited` and the check now holds `current`.

    If the note was changed elsewhere meanwhile, it is kept, and the edit follows it. The lines that both
    begin with are given once.
    """
    note = clean_text(edited)
    if previous is not None and current != clean_text(previous):
        theirs, ours, shared = current.splitlines(), note.splitlines(), 0
        while shared < min(len(theirs), len(ours)) and theirs[shared] == ours[shared]:
            shared += 1
        if shared < len(theirs):
            note = "\n\n".join(filter(None, [current, "\n".join(ours[shared:]).strip()]))
    if len(note) > limits.CAPTION_CHARACTERS:
        raise TooLarge(say("The note is longer than {most} characters.", most=limits.CAPTION_CHARACTERS))
    return note
