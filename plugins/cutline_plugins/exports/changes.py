"""Lays each copy that differs over a case's picture, for the case's page."""

import io
from base64 import b64decode, b64encode
from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image

from cutline import Picture

_LONGEST = 900


def changes(case: Mapping[str, Any]) -> list[dict[str, Any]]:
    """For each `changed` finding: its `evidence` id, its `regions`, and the `aligned` copy as base64 JPEG."""
    evidence = {item["id"]: item for item in case["report"]["evidence"]}
    shown = []
    for finding in case["report"]["findings"]:
        name = finding["evidence"][0] if finding["label"] == "changed" and finding["evidence"] else ""
        if case["picture"] and name in case["thumbnails"] and (alignment := evidence[name]["alignment"]):
            aligned = _aligned(
                case["picture"]["base64"], case["thumbnails"][name]["base64"], alignment["warp"]
            )
            shown.append({"evidence": name, "regions": finding["regions"], "aligned": aligned})
    return shown


def _aligned(picture: str, copy: str, warp: list[float]) -> str:
    size, theirs = Picture(b64decode(picture)).image(_LONGEST).size, Picture(b64decode(copy)).image()
    back = np.diag([*theirs.size, 1]) @ np.linalg.inv(np.diag([*size, 1]) @ np.reshape(warp, (3, 3)))
    numbers, buffer = (back / back[2, 2]).ravel()[:8].tolist(), io.BytesIO()
    laid = theirs.transform(
        size, Image.Transform.PERSPECTIVE, numbers, Image.Resampling.BICUBIC, fillcolor="grey"
    )
    laid.save(buffer, "JPEG", quality=85)
    return b64encode(buffer.getvalue()).decode("ascii")
