"""C2PA Content Credentials in the file itself. Nothing is fetched: no remote manifest, no revocation list."""

from __future__ import annotations

import io
import json
import re
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

from cutline import Evidence, Picture, say
from cutline_plugins.metadata.generation import Generation, actions_in, read_generation

_METADATA = ("stds.exif", "stds.iptc", "stds.schema-org.CreativeWork", "c2pa.metadata", "cawg.metadata")
_NO_NETWORK = {
    "verify": {"remote_manifest_fetch": False, "ocsp_fetch": False, "verify_trust": True},
    "core": {"allowed_network_hosts": [], "decode_identity_assertions": False},
}


def may_have_credentials(picture: Picture) -> bool:
    return b"c2pa" in picture.data and b"jumd" in picture.data


def read_credentials(picture: Picture, anchors: str) -> tuple[Evidence, Generation | None] | None:
    """Read the signed record. Anyone can make a certificate, so only a trusted one gives `credentials`."""
    store = _manifest_store(picture, anchors)
    if store is None:
        return None
    generation = read_generation(store)
    declared = generation.sentence if generation else ""
    found = Evidence(found_by="image", source="metadata", picture=picture, declared_generated=bool(declared))
    manifest = store.get("manifests", {}).get(store.get("active_manifest"), {})
    signature, state = manifest.get("signature_info") or {}, store.get("validation_state")
    if state not in ("Trusted", "Valid"):
        invalid = say("The file's Content Credentials do not pass validation, so they prove nothing.")
        return replace(found, text=paragraph(invalid, declared)), generation

    assertions = [item for item in manifest.get("assertions", []) if isinstance(item.get("data"), dict)]
    said = {
        str(key).rpartition(":")[2].lower(): value
        for item in assertions
        if str(item.get("label")).startswith(_METADATA)
        for key, value in item["data"].items()
    }
    signer = _text(signature.get("issuer")) or _text(signature.get("common_name")) or say("an unnamed signer")
    if state == "Trusted":
        signed = say("Content Credentials signed by {signer}, who is on your trust list.", signer=signer)
    else:
        signed = say("Content Credentials signed by {signer}, who is not on your trust list.", signer=signer)
    words = {} if generation and generation.extent == "wholly" else said  # A prompt is no caption.
    found = replace(
        found,
        source="credentials" if state == "Trusted" else "metadata",
        caption=_text(words.get("description") or words.get("caption") or words.get("imagedescription")),
        title=_text(words.get("headline")),
        text=paragraph(signed, declared, _steps(actions_in(manifest))),
        credit=_text(said.get("creator") or said.get("author") or said.get("credit")),
        taken=_day(said.get("datetimeoriginal")) or _day(said.get("datecreated")),
        location=_location(said),
    )
    return found, generation


def paragraph(*sentences: str) -> str:
    """Join the sentences that are not empty, so that each can still be translated."""
    text = ""
    for sentence in filter(None, sentences):
        text = say("{first} {second}", first=text, second=sentence) if text else sentence
    return text


def _manifest_store(picture: Picture, anchors: str) -> dict[str, Any] | None:
    import c2pa

    trust = {"trust": {"trust_anchors": anchors}} if anchors else {}
    context = c2pa.Context.from_dict({**_NO_NETWORK, **trust})
    try:
        with context, c2pa.Reader(picture.media_type, io.BytesIO(picture.data), context=context) as reader:
            store: dict[str, Any] = json.loads(reader.json())
    except c2pa.C2paError as error:
        return None if re.search("(?i)ManifestNotFound|no JUMBF|remote|NotSupported", repr(error)) else {}
    return store


def _steps(actions: list[dict[str, Any]]) -> str:
    names = (str(action.get("action")).rpartition(".")[2].replace("_", " ")[:40] for action in actions[:50])
    return say("Recorded steps: {steps}.", steps=", ".join(dict.fromkeys(names))) if actions else ""


def _text(value: object) -> str:
    """Plain text from JSON-LD, which wraps it in lists, languages and named things."""
    if isinstance(value, list):
        return _text(value[0]) if value else ""
    if isinstance(value, dict):
        return _text(
            next((value[key] for key in ("name", "@value", "x-default", "en") if key in value), None)
        )
    return " ".join(value.split())[:20_000] if isinstance(value, str) else ""


def _day(value: object) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(_text(value)[:10].replace(":", "-"))
    return None


def _location(said: dict[str, Any]) -> tuple[float, float] | None:
    def degrees(name: str) -> float:
        text = str(said[name]).strip()
        value = sum(float(part) / 60**place for place, part in enumerate(text.rstrip("NSEW").split(",")[:3]))
        southwest = text.endswith(("S", "W")) or said.get(f"{name}ref") in ("S", "W")
        return -abs(value) if southwest else value

    with suppress(KeyError, ValueError):
        latitude, longitude = degrees("gpslatitude"), degrees("gpslongitude")
        if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude):
            return round(latitude, 6), round(longitude, 6)
    return None
