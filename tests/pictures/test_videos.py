import json
import struct
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageFilter, ImageOps

from cutline import BadInput, Picture, limits
from cutline.errors import TooLarge
from filming import SIZE, animation, film, title_card


@pytest.fixture(scope="module")
def stills(photos):
    return {name: ImageOps.fit(picture.image(), SIZE) for name, picture in photos.items()}


def difference(picture, image):
    return np.abs(np.asarray(picture.image().resize(image.size), float) - np.asarray(image, float)).mean()


def shown(video, stills):
    """The name of the still that each scene is."""
    return [
        next((name for name, still in stills.items() if difference(frame, still) < 8), "other")
        for _, frame in video.scenes()
    ]


@pytest.mark.parametrize("suffix", ["mp4", "mov", "webm"])
def test_each_scene_gives_one_frame_with_its_time(stills, tmp_path, suffix):
    frames = [stills[name] for name in ("rocket", "cat", "coffee") for _ in range(10)]

    video = Picture.open(film(tmp_path / f"a.{suffix}", frames))

    assert shown(video, stills) == ["rocket", "cat", "coffee"]
    assert [int(seconds) for seconds, _ in video.scenes()] == [0, 1, 2]


@pytest.mark.skipif((cv2.getVersionMajor(), cv2.getVersionMinor()) < (4, 14), reason="this OpenCV lacks AV1")
def test_av1_is_read(stills):
    assert shown(Picture.open(Path(__file__).with_name("cat-coffee-av1.webm")), stills) == ["cat", "coffee"]


def test_the_frame_is_a_sharp_one(stills, tmp_path):
    sharp = stills["astronaut"]
    blurred = sharp.filter(ImageFilter.GaussianBlur(4))

    [(seconds, frame)] = Picture.open(
        film(tmp_path / "a.mp4", [blurred] * 12 + [sharp] * 6 + [blurred] * 12)
    ).scenes()

    assert 1.2 <= seconds < 1.8 and difference(frame, sharp) < difference(frame, blurred)


def test_dissolves_black_frames_and_repeats_are_no_scenes(stills, tmp_path):
    cat, coffee, black = stills["cat"], stills["coffee"], Image.new("RGB", SIZE)
    dissolve = [Image.blend(cat, coffee, step / 10) for step in range(10)]
    fade = [Image.blend(black, cat, step / 8) for step in range(8)]

    video = film(tmp_path / "a.mp4", [black] * 5 + fade + [cat] * 10 + dissolve + [coffee] * 10 + [cat] * 5)

    assert shown(Picture.open(video), stills) == ["cat", "coffee"]


def test_a_shaky_shot_is_one_scene(stills, tmp_path):
    shakes = np.random.default_rng(0).integers(0, 12, (30, 2))
    frames = [stills["astronaut"].crop((x, y, x + 460, y + 340)).resize(SIZE) for x, y in shakes]

    assert len(Picture.open(film(tmp_path / "a.mp4", frames)).scenes()) == 1


def test_past_the_cap_the_longest_scenes_stay(stills, tmp_path):
    lengths = {"rocket": 3, "cat": 30, "hubble": 3, "astronaut": 30}
    video = Picture.open(
        film(tmp_path / "a.mp4", [stills[name] for name in lengths for _ in range(lengths[name])])
    )

    kept = [frame for _, frame in video.scenes(2)]

    assert difference(kept[0], stills["cat"]) < 8 and difference(kept[1], stills["astronaut"]) < 8


def test_a_phones_upright_video_comes_out_upright(stills, tmp_path):
    data = film(tmp_path / "a.mov", [stills["cat"]] * 3).read_bytes()
    at = data.index(b"tkhd") + 44
    turned = data[:at] + struct.pack(">9i", 0, 65536, 0, -65536, 0, 0, 0, 0, 2**30) + data[at + 36 :]

    [(_, frame)] = Picture(turned).scenes()

    assert difference(frame, stills["cat"].transpose(Image.Transpose.ROTATE_270)) < 8


@pytest.mark.parametrize("format", ["GIF", "WEBP", "PNG"])
@pytest.mark.parametrize("delay", [0, 1500])
def test_an_animation_gives_what_follows_its_title_card(stills, format, delay):
    picture = animation([title_card(), stills["cat"], stills["coffee"]], format, delay)

    assert shown(picture, stills) == ["other", "cat", "coffee"]


def test_a_still_picture_and_an_animation_of_one_scene_stay_as_they_are(stills, photos):
    twinkling = animation([stills["cat"], stills["cat"].point(lambda level: level + 3)], "GIF", 500)
    opening_black = animation([Image.new("RGB", SIZE), stills["cat"]], "GIF", 500)

    assert photos["cat"].scenes() == twinkling.scenes() == []
    assert shown(opening_black, stills) == ["cat"]


def test_a_long_video_is_refused_from_its_header(tmp_path, monkeypatch):
    video = Picture.open(film(tmp_path / "a.mp4", [Image.new("RGB", (32, 32))] * 400, rate=1))
    monkeypatch.setattr(cv2, "cvtColor", lambda *_: pytest.fail("a frame was decoded"))

    with pytest.raises(TooLarge, match="5 minutes"):
        video.scenes()


def test_the_other_limits_are_named(stills, tmp_path, monkeypatch):
    path = film(tmp_path / "a.mp4", [stills["cat"]] * 10)
    for name, message in [
        ("PIXELS", "megapixels"),
        ("FRAMES", "more frames"),
        ("DECODING_SECONDS", "to decode"),
    ]:
        with monkeypatch.context() as patch, pytest.raises(TooLarge, match=message):
            patch.setattr(limits, f"VIDEO_{name}", -1)
            Picture.open(path).scenes()
    with path.open("r+b") as file:
        file.truncate(limits.VIDEO_BYTES + 1)
    with pytest.raises(TooLarge, match="200 MB for a video"):
        Picture.open(path)


@pytest.mark.parametrize(("suffix", "kept"), [("mp4", 20), ("mp4", 3000), ("webm", 100)])
def test_a_video_cut_short_is_named_and_prints_nothing(stills, tmp_path, capfd, suffix, kept):
    data = film(tmp_path / f"a.{suffix}", [stills["cat"]] * 3).read_bytes()
    capfd.readouterr()

    with pytest.raises(BadInput, match="damaged or cut short"):
        Picture(data[:kept]).scenes()
    assert capfd.readouterr() == ("", "")


def test_an_archived_video_is_found_in_a_recut_copy(cli, stills, tmp_path, models):
    film(tmp_path / "wire.mov", [stills["rocket"]] * 10 + [stills["astronaut"]] * 10)
    (tmp_path / "wire.txt").write_text("A rocket is launched in Florida in February 2015.")
    recut = [title_card()] * 10 + [stills["astronaut"]] * 7 + [stills["rocket"]] * 9
    film(tmp_path / "post.webm", [frame.resize((400, 300)) for frame in recut])

    added = [json.loads(cli("archive", "add", tmp_path / "wire.mov", "--json").stdout) for _ in range(2)]
    caption = "A rocket is launched in Iran in May 2024."
    report = json.loads(
        cli("verify", tmp_path / "post.webm", "--caption", caption, "--offline", "--json").stdout
    )

    assert [outcome["added"] for outcome in added] == [2, 0]
    assert [int(part["seconds"]) for part in report["claim"]["parts"]] == [0, 1, 2]
    assert sorted(item["part"] for item in report["evidence"] if item["same_image"]) == [2, 3]
    assert report["verdict"] == "misleading"
