"""Text to token ids, as the model's own library does it, following the manifest."""

import html
import re
import string
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import tokenizers

from cutline.values.encoding import clean_text

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_CHARACTERS_PER_TOKEN = 32
"""No token is longer, so the rest of a very long text need not be read."""


def _mend(text: str) -> str:
    import ftfy

    return html.unescape(html.unescape(ftfy.fix_text(text)))


_CLEANERS: dict[str, Callable[[str], str]] = {
    "mend": _mend,
    "lower": str.lower,
    "underscores": lambda text: text.replace("_", " "),
    "punctuation": lambda text: text.translate(_NO_PUNCTUATION),
    "spaces": lambda text: " ".join(text.split()),
    "strip": str.strip,
}


class Tokenizer:
    """A `tokenizers` pipeline, a SentencePiece model, or the first's normalising with the second's pieces.

    The last is for vocabularies of 250,000 pieces, which take several times the memory in `tokenizers`.
    """

    def __init__(self, folder: Path, spec: Mapping[str, Any]) -> None:
        self.spec = spec
        self.longest: int = spec["longest"]
        self._pipeline: Any = None
        self._pieces: Any = None
        if "pipeline" in spec:
            self._pipeline = tokenizers.Tokenizer.from_str((folder / spec["pipeline"]).read_text("utf-8"))
            self._pipeline.no_padding()
            self._pipeline.no_truncation()
            # "[SEP]" in a caption is text, and must not split a pair in another place.
            self._pipeline.encode_special_tokens = True
        if "pieces" in spec:
            import sentencepiece

            self._pieces = sentencepiece.SentencePieceProcessor()
            self._pieces.LoadFromSerializedProto((folder / spec["pieces"]).read_bytes())

    def single(self, text: str) -> list[int]:
        return self.framed(self._ids(text))

    def framed(self, ids: list[int]) -> list[int]:
        before, after = self.spec["before"], self.spec["after"]
        return [*before, *ids[: self.longest - len(before) - len(after)], *after]

    def pair(self, first: str, second: str) -> list[int]:
        """If the two are too long, the longer is cut."""
        before, between, after = (self.spec[key] for key in ("before", "between", "after"))
        a, b = self._ids(first), self._ids(second)
        room = self.longest - len(before) - len(between) - len(after)
        a = a[: max(room - len(b), (room + (len(a) > len(b))) // 2)]
        return [*before, *a, *between, *b[: room - len(a)], *after]

    def located(self, text: str) -> list[tuple[int, int, int]]:
        """Each token of the whole text with its start and end, in code points. Needs SentencePiece."""
        normalise = self._pipeline.normalizer.normalize_str
        normal = {letter: "".join(normalise(clean_text(letter)).split()) for letter in {*text}}
        tokens = []
        for word in re.finditer(r"\S+", text):
            origins = [at for at in range(*word.span()) for _ in normal[text[at]]]
            marked = "▁" + "".join(normal[letter] for letter in word[0])
            end = -1
            for piece in self._pieces.EncodeAsPieces(marked) if origins else ():
                start, end = max(end, 0), end + len(piece)
                span = (origins[start], origins[end - 1] + 1) if end else (origins[0], origins[0])
                tokens.append((self._pieces.PieceToId(piece), *span))
        return tokens

    def _ids(self, text: str) -> list[int]:
        text = clean_text(text[: self.longest * _CHARACTERS_PER_TOKEN])
        for step in self.spec["clean"]:
            text = _CLEANERS[step](text)
        if self._pieces is None:
            return list(self._pipeline.encode(text, add_special_tokens=False).ids)
        parts = [text]
        if self._pipeline is not None:
            if self._pipeline.normalizer is not None:
                text = self._pipeline.normalizer.normalize_str(text)
            parts = [part for part, _ in self._pipeline.pre_tokenizer.pre_tokenize_str(text)]
        return [token for part in parts for token in self._pieces.EncodeAsIds(part)]


def sentencepiece_model(vocabulary: Sequence[tuple[str, float]], unknown: int, special: set[int]) -> bytes:
    """A Unigram vocabulary as SentencePiece's: the same pieces under the same ids, not normalised."""
    from sentencepiece import sentencepiece_model_pb2

    model = sentencepiece_model_pb2.ModelProto()  # type: ignore[attr-defined]
    kinds = model.SentencePiece
    for index, (piece, score) in enumerate(vocabulary):
        kind = kinds.UNKNOWN if index == unknown else kinds.CONTROL if index in special else kinds.NORMAL
        model.pieces.add(piece=piece, score=score, type=kind)
    model.normalizer_spec.name = "identity"
    model.normalizer_spec.add_dummy_prefix = False
    model.normalizer_spec.remove_extra_whitespaces = False
    return bytes(model.SerializeToString())
