"""The inputs on which a graph is compared with PyTorch or with the CPU, and its int8 form calibrated."""

from typing import Any

from cutline.models import samples
from cutline.models.samples import CAPTIONS

TEXTS = (
    "Floods in Porto Alegre, Brazil, forced 80,000 people from their homes in May 2024.",
    "No.",
    "Bundeskanzlerin Angela Merkel besucht am 18. Juli 2021 das Hochwassergebiet in Rheinland-Pfalz.",
    "Des manifestants défilent à Paris contre la réforme des retraites, le 7 mars 2023.",
    "Los bomberos luchan contra un incendio forestal cerca de Valparaíso, en Chile.",
    "Спасатели разбирают завалы после землетрясения в Турции.",
    "東京で桜が満開となり、上野公園は花見客でにぎわった。",
    "متظاهرون يتجمعون في وسط بيروت بعد انفجار المرفأ",
    "मुंबई में भारी बारिश के बाद सड़कों पर पानी भर गया।",
    "OMG 😱🔥  they DON’T want you to see this!!! #wake_up &amp; share\nhttps://example.org/a?b=1",
    "FILE PHOTO: U.N. Secretary-General António Guterres speaks to reporters in Geneva (Reuters)",
    "Fact check: the picture is real, but it was not taken in Ukraine. It shows a gas explosion in "
    "Magnitogorsk, Russia, on 31 December 2018, and was first published by the Associated Press. Posts on "
    "Facebook and Telegram that date it to this week are wrong, a spokeswoman for the Red Cross said on "
    "Tuesday, adding that the same building had appeared in false reports from Syria and Gaza before.",
)

PAIRS = (
    (TEXTS[0], "People had to leave their homes because of a flood."),
    (TEXTS[0], "Nobody was affected by the floods."),
    (TEXTS[2], "Merkel visits a flooded region."),
    (TEXTS[3], "Protesters march in Madrid."),
    (TEXTS[4], "Firefighters battle a wildfire in Chile."),
    (TEXTS[5], "A wedding is celebrated on a beach."),
    (TEXTS[6], "The cherry trees are in bloom."),
    (TEXTS[7], TEXTS[8]),
    (TEXTS[9], TEXTS[1]),
    (TEXTS[11], "The picture shows a building in Ukraine."),
    (CAPTIONS["astronaut"], "Eileen Collins was the first woman to command a space shuttle."),
    (CAPTIONS["rocket"], "A rocket waits for its launch in Florida."),
)


def inputs(job: str) -> list[Any]:
    """The captioned photos and, for a text model, harder texts in several scripts."""
    more = {"pictures": (), "candidates": (), "reader": (*TEXTS, *PAIRS)}.get(job, TEXTS)
    return [*samples.inputs(job), *more]
