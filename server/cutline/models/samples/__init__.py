"""Captioned photos that ship with Cutline, to warm up the models, check an export and benchmark.

The photos come from scikit-image's data folder. docs/licences.md credits each.
"""

from pathlib import Path
from typing import Any

from cutline.models.manifest import SEEING
from cutline.pictures import Picture

CAPTIONS = {
    "astronaut": "Astronaut Eileen Collins smiles in an orange flight suit beside the American flag.",
    "rocket": "A SpaceX Falcon 9 rocket stands on its launch pad at Cape Canaveral, Florida, at dusk.",
    "cat": "A tabby cat with green eyes looks into the camera.",
    "coffee": "An espresso in a red cup, with a spoon, on a wooden table.",
    "photographer": "A man in a dark coat films with a camera on a tripod in a park.",
    "galaxies": "Thousands of distant galaxies, as seen by the Hubble Space Telescope in 2012.",
    "coins": "Rows of ancient Greek coins from Pompeii.",
    "bricks": "A wall of grey bricks, seen at an angle.",
    "clock": "A blurred clock on a wall.",
    "retina": "The retina of a healthy left eye, with its blood vessels.",
}


def photo(name: str) -> Picture:
    return Picture.open(Path(__file__).with_name(f"{name}.jpg"))


def inputs(job: str) -> list[Any]:
    if job in SEEING:
        return [photo(name) for name in CAPTIONS]
    return [*CAPTIONS.values()]
