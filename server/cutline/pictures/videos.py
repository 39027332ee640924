"""Decodes videos and animations into evenly spaced frames, within the limits. Use `Picture.scenes`."""

import io
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageSequence

from cutline import limits
from cutline.errors import BadInput, TooLarge
from cutline.messages import say
from cutline.pictures.decoding import plain, read_header

Sample = tuple[float, NDArray[np.uint8]]
"""A frame's time in seconds, and its RGB pixels."""

STEP = 0.25
"""Seconds between the frames that are looked at."""
_SHORTEST_DELAY = 20
"""Browsers show a frame with a shorter delay for a tenth of a second."""
_UNREADABLE = "The video is damaged or cut short, or is in a codec that cannot be read here."

_decoders = threading.Semaphore(2)
# FFmpeg writes each fault of a damaged file to standard error.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")


def samples(data: bytes, media_type: str) -> Iterator[Sample]:
    """Yield a few frames of each second. Raises `BadInput`, or `TooLarge` as soon as a limit is passed."""
    with _decoders:
        frames = _video(data) if media_type.startswith("video/") else _animation(data, media_type)
        deadline = time.monotonic() + limits.VIDEO_DECODING_SECONDS
        for sample in frames:
            if time.monotonic() > deadline:
                raise TooLarge(
                    say(
                        "The video takes more than {seconds} seconds to decode. "
                        "Cut out the part that matters.",
                        seconds=limits.VIDEO_DECODING_SECONDS,
                    )
                )
            yield sample


def _video(data: bytes) -> Iterator[Sample]:
    if len(data) > limits.VIDEO_BYTES:
        raise TooLarge(say("The video is larger than the limit of {size} MB.", size=limits.VIDEO_BYTES >> 20))
    with _capture(data) as video:
        stated, rate = video.get(cv2.CAP_PROP_FRAME_COUNT), video.get(cv2.CAP_PROP_FPS)
        length = stated / rate if stated > 0 and rate > 0 else 0
        _hold_to_limits(length, 0, video.get(cv2.CAP_PROP_FRAME_WIDTH), video.get(cv2.CAP_PROP_FRAME_HEIGHT))
        count, due = 0, 0.0
        while video.grab():
            seconds, count = max(0.0, video.get(cv2.CAP_PROP_POS_MSEC) / 1000), count + 1
            _hold_to_limits(seconds, count)  # A browser's recording does not state its length.
            if seconds >= due and (frame := video.retrieve()[1]) is not None:
                due = (seconds // STEP + 1) * STEP
                yield seconds, np.asarray(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB), np.uint8)
        if not due:
            raise BadInput(_UNREADABLE)


@contextmanager
def _capture(data: bytes) -> Iterator[cv2.VideoCapture]:
    stream = io.BytesIO(data)
    video = cv2.VideoCapture(stream, cv2.CAP_FFMPEG, [])  # type: ignore[call-overload]
    try:
        if not video.isOpened():
            raise BadInput(_UNREADABLE)
        video.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)  # A phone stores an upright video on its side.
        yield video
    finally:
        video.release()


def _animation(data: bytes, media_type: str) -> Iterator[Sample]:
    image, seconds, due = read_header(data, media_type), 0.0, 0.0
    try:
        count = getattr(image, "n_frames", 1)
        for frame in ImageSequence.Iterator(image):
            _hold_to_limits(seconds, count, *frame.size)
            frame.load()
            delay = frame.info.get("duration") or 0
            end = seconds + (delay if delay >= _SHORTEST_DELAY else 100) / 1000
            # Each frame of a short animation may be a picture of its own.
            if end > due or count <= limits.ARCHIVED_SCENES:
                pixels = np.asarray(_rgb(frame))
                due = (end // STEP + 1) * STEP
                yield from ((at, pixels) for at in np.arange(seconds, min(end, seconds + 2), STEP).tolist())
            seconds = end
    except BadInput:
        raise
    except Exception as error:  # Decoders raise nearly anything on a damaged file.
        if not due:  # Otherwise the frames so far stand, as they do in a browser.
            raise BadInput("The animation is damaged or cut short.") from error


def _rgb(frame: Image.Image) -> Image.Image:
    return plain(frame, 255).convert("RGB")


def _hold_to_limits(seconds: float, frames: float, width: float = 0, height: float = 0) -> None:
    if seconds > limits.VIDEO_SECONDS + 1:
        raise TooLarge(
            say(
                "The video is longer than the limit of {minutes} minutes.", minutes=limits.VIDEO_SECONDS // 60
            )
        )
    if frames > limits.VIDEO_FRAMES:
        raise TooLarge(say("The video has more frames than the limit of {most}.", most=limits.VIDEO_FRAMES))
    if width * height > limits.VIDEO_PIXELS:
        raise TooLarge(
            say(
                "The video has {pixels} pixels, past the limit of {size} megapixels.",
                pixels=f"{width:.0f} × {height:.0f}",
                size=limits.VIDEO_PIXELS // 10**6,
            )
        )
