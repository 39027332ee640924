"""The models for pictures and captions, in their own libraries."""

from __future__ import annotations

import copy
import hashlib
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from PIL import Image, ImageOps

from cutline.errors import CutlineError
from cutline.models.defaults import CANDIDATE_SIDE
from cutline.pictures import Picture
from cutline_export import vocabularies
from cutline_export.hub import OPEN_CLIP
from cutline_export.original import Original, beside


def from_transformers(folder: Path) -> dict[str, Original]:
    """SigLIP, or another two-tower model of `transformers` with a fixed picture size."""
    from transformers import AutoImageProcessor, AutoModel, AutoTokenizer

    model = AutoModel.from_pretrained(folder, dtype=torch.float32).eval()
    if not hasattr(model, "get_image_features"):
        raise ValueError("it is not a model for pictures and captions")
    processor, tokenizer = AutoImageProcessor.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    longest = model.config.text_config.max_position_embeddings
    side = model.config.vision_config.image_size

    def see(pixels: torch.Tensor) -> Any:
        return _pooled(model.get_image_features(pixel_values=beside(model, pixels)))

    def read(ids: torch.Tensor) -> Any:
        return _pooled(model.get_text_features(input_ids=beside(model, ids)))

    def tokenize(texts: Sequence[str]) -> Any:
        options = {"padding": "max_length", "truncation": True, "max_length": longest}
        return tokenizer(list(texts), return_tensors="pt", **options)["input_ids"]

    return {
        "pictures": Original(
            model=model,
            run=lambda pictures: see(
                processor(images=_decode(pictures), return_tensors="pt")["pixel_values"]
            ),
            forward=see,
            inputs=("pixels",),
            describe=lambda _: _pixels_spec(processor, side),
        ),
        "captions": Original(
            model=model,
            run=lambda texts: read(tokenize(texts)),
            forward=read,
            inputs=("ids",),
            describe=lambda target: vocabularies.from_transformers(tokenizer, target, longest, fixed=True),
        ),
    }


def from_dinov2(folder: Path) -> Original:
    """DINOv2's class token, for pictures that are squashed to a small square."""
    from transformers import AutoImageProcessor, Dinov2Model

    model: Any = Dinov2Model.from_pretrained(folder, dtype=torch.float32).eval()
    side = CANDIDATE_SIDE
    processor = AutoImageProcessor.from_pretrained(
        folder, size={"height": side, "width": side}, do_center_crop=False
    )
    # The library resamples its positions on every pass. For one size they are a constant.
    with torch.no_grad():
        tokens = torch.empty(1, 1 + (side // model.config.patch_size) ** 2, model.config.hidden_size)
        positions = model.embeddings.interpolate_pos_encoding(tokens, side, side)
    quick = copy.deepcopy(model)
    quick.embeddings.interpolate_pos_encoding = lambda *_: positions
    # Only the class token is read, so the last layer need not finish the others.
    quick.encoder.layer[-1].mlp.register_forward_pre_hook(lambda _, inputs: inputs[0][:, :1])

    def run(pictures: Sequence[Picture]) -> Any:
        return model(**processor(images=_decode(pictures), return_tensors="pt")).pooler_output

    return Original(
        model=quick,
        run=run,
        forward=lambda pixels: quick(pixel_values=pixels).pooler_output,
        inputs=("pixels",),
        describe=lambda _: _pixels_spec(processor, side),
    )


def _pixels_spec(processor: Any, side: int) -> dict[str, Any]:
    return {
        "size": [side, side],
        "resize": "shortest" if getattr(processor, "do_center_crop", False) else "squash",
        "resample": Image.Resampling(processor.resample).name.lower(),
        "mean": list(processor.image_mean),
        "std": list(processor.image_std),
    }


def from_open_clip(source: str) -> tuple[dict[str, Original], str]:
    """The towers and revision of `open_clip:ARCHITECTURE/TAG_OR_FILE` or `open_clip:hf-hub:REPOSITORY`."""
    import open_clip

    name, weights = source.removeprefix(OPEN_CLIP), None
    if not name.startswith(("hf-hub:", "local-dir:")):
        name, _, weights = name.partition("/")
        if not weights:
            # open_clip would make one with random weights.
            tags = ", ".join(open_clip.list_pretrained_tags_by_model(name)[:4]) or "a file's path"
            raise CutlineError(
                f"Name the weights too, as {OPEN_CLIP}{name}/WEIGHTS, where WEIGHTS is {tags}."
            )
    # Some weights were trained with another activation than their architecture's name says.
    quick = bool(weights and open_clip.get_pretrained_cfg(name, weights).get("quick_gelu"))
    model, _, transform = open_clip.create_model_and_transforms(name, weights, force_quick_gelu=quick)
    model.eval()
    tokenizer, config = open_clip.get_tokenizer(name), model.visual.preprocess_cfg
    height, width = (config["size"],) * 2 if isinstance(config["size"], int) else config["size"]
    pixels_spec = {
        "size": [width, height],
        "resize": config["resize_mode"],
        "resample": "bilinear" if config["interpolation"] == "bilinear" else "bicubic",
        "mean": list(config["mean"]),
        "std": list(config["std"]),
    }
    revision = hashlib.sha256()
    for tensor in model.state_dict().values():
        revision.update(tensor.contiguous().numpy().data)
    return {
        "pictures": Original(
            model=model,
            run=lambda pictures: model.encode_image(
                beside(model, torch.stack([*map(transform, _decode(pictures))]))
            ),
            forward=model.encode_image,
            inputs=("pixels",),
            describe=lambda _: pixels_spec,
        ),
        "captions": Original(
            model=model,
            run=lambda texts: model.encode_text(beside(model, tokenizer(list(texts)))),
            forward=model.encode_text,
            inputs=("ids",),
            describe=lambda target: vocabularies.from_open_clip(tokenizer, target),
        ),
    }, revision.hexdigest()


def _decode(pictures: Sequence[Picture]) -> list[Image.Image]:
    """As a user of the library would, and not as Cutline does: the two are compared."""
    return [ImageOps.exif_transpose(Image.open(io.BytesIO(each.data))).convert("RGB") for each in pictures]


def _pooled(output: Any) -> Any:
    return output if isinstance(output, torch.Tensor) else output.pooler_output
