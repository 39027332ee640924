"""Write a library's tokenizer in a form that `cutline.models.tokenizing` reads without that library."""

from __future__ import annotations

import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cutline.models.tokenizing import sentencepiece_model

_PIPELINE, _PIECES = "tokenizer.json", "pieces.model"
_LARGE_VOCABULARY = 50_000
_OPEN_CLIP_CLEANING = {
    "_clean_lower": ["mend", "spaces", "lower"],
    "_clean_whitespace": ["mend", "spaces"],
    "_clean_whitespace_underscore": ["mend", "underscores", "spaces"],
    "_clean_canonicalize": ["mend", "underscores", "punctuation", "lower", "spaces"],
}


def from_transformers(
    tokenizer: Any,
    target: Path,
    longest: int,
    *,
    clean: Sequence[str] = (),
    fixed: bool = False,
    pairs: bool = False,
) -> dict[str, Any]:
    """`fixed` pads each text to `longest`."""
    spec = {"longest": longest, "fixed": fixed, "pad": tokenizer.pad_token_id or 0, "clean": list(clean)}
    spec |= _frame(tokenizer, pairs)
    if type(tokenizer).__name__ == "SiglipTokenizer":
        shutil.copyfile(tokenizer.vocab_file, target / _PIECES)
        lower = ["lower"] if tokenizer.do_lower_case else []
        return spec | {"pieces": _PIECES, "clean": [*clean, *lower, "punctuation", "spaces"]}
    pipeline = json.loads(tokenizer.backend_tokenizer.to_str())
    model = pipeline["model"]
    if (
        model["type"] == "Unigram"
        and len(model["vocab"]) > _LARGE_VOCABULARY
        and pipeline["pre_tokenizer"]
        and not model.get("byte_fallback")
    ):
        special = {token["id"] for token in pipeline["added_tokens"] if token["special"]}
        (target / _PIECES).write_bytes(sentencepiece_model(model["vocab"], model["unk_id"], special))
        pipeline |= {"model": {"type": "WordLevel", "vocab": {}, "unk_token": ""}, "added_tokens": []}
        spec["pieces"] = _PIECES
    (target / _PIPELINE).write_text(json.dumps(pipeline | {"post_processor": None}), "utf-8")
    return spec | {"pipeline": _PIPELINE}


def from_open_clip(tokenizer: Any, target: Path) -> dict[str, Any]:
    from tokenizers import Regex, Tokenizer, models, pre_tokenizers

    clean, longest = _OPEN_CLIP_CLEANING[tokenizer.clean_fn.__name__], tokenizer.context_length
    if not hasattr(tokenizer, "bpe_ranks"):
        spec = from_transformers(tokenizer.tokenizer, target, longest, clean=clean, fixed=True)
        if getattr(tokenizer, "strip_sep_token", False):
            separator = tokenizer.tokenizer.sep_token_id
            spec["after"] = [spec["pad"] if token == separator else token for token in spec["after"]]
        return spec
    pipeline = Tokenizer(models.BPE(tokenizer.encoder, list(tokenizer.bpe_ranks), end_of_word_suffix="</w>"))
    words = Regex(r"(?i)'s|'t|'re|'ve|'m|'ll|'d|\p{L}+|\p{N}|[^\s\p{L}\p{N}]+")
    pipeline.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(words, "removed", invert=True),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    pipeline.save(str(target / _PIPELINE), pretty=False)
    frame = {"before": [tokenizer.sot_token_id], "after": [tokenizer.eot_token_id]}
    return {"longest": longest, "fixed": True, "pad": 0, "clean": clean, "pipeline": _PIPELINE, **frame}


def _frame(tokenizer: Any, pairs: bool) -> dict[str, Any]:
    """The special tokens around a text or a pair, found by trying."""
    encoded = tokenizer("one", "two") if pairs else tokenizer("one")
    rest, frame = list(encoded["input_ids"]), {}
    for key, word in (("before", "one"), ("between", "two"))[: 1 + pairs]:
        ids = tokenizer(word, add_special_tokens=False)["input_ids"]
        start = rest.index(ids[0])
        frame[key], rest = rest[:start], rest[start + len(ids) :]
    return {**frame, "after": rest}
