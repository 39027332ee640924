"""Keeps the recipes of a value's messages as JSON, through storage or validation that leaves plain text."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from datetime import date
from typing import Any, TypeVar

from cutline.messages import Message, Recipe, Value

T = TypeVar("T")


def recipes_in(value: object) -> dict[str, Any]:
    """The recipe of each message in some dataclasses and tuples, under the field names and indices to it."""
    if isinstance(value, Message):
        return _encoded(value.recipe)
    return {key: found for key, member in _members(value).items() if (found := recipes_in(member))}


def with_recipes(value: T, recipes: Mapping[str, Any] | None) -> T:
    """Make messages again of the texts that `recipes_in` found. A text that has changed since stays plain."""
    if not recipes:
        return value
    if isinstance(value, str):
        message: Any = Message(_decoded(recipes))
        return message if message == value else value
    members = {key: with_recipes(member, recipes.get(key)) for key, member in _members(value).items()}
    holder: Any = value
    if isinstance(value, tuple):
        holder = tuple(members.values())
    elif members:
        holder = replace(holder, **members)
    return holder  # type: ignore[no-any-return]


def _members(value: object) -> dict[str, Any]:
    if isinstance(value, tuple):
        return {str(index): member for index, member in enumerate(value)}
    return {field.name: getattr(value, field.name) for field in fields(value)} if is_dataclass(value) else {}


def _encoded(recipe: Recipe) -> dict[str, Any]:
    values = {name: _encoded_value(value) for name, value in recipe.values.items()}
    data = vars(recipe) | {"values": values, "texts": [_encoded_value(text) for text in recipe.texts]}
    return {key: item for key, item in data.items() if item}


def _encoded_value(value: Value) -> Any:
    if isinstance(value, Message):
        return _encoded(value.recipe)
    if isinstance(value, date):
        return {"day": f"{value.year:04}-{value:%m-%d}"}
    return value if type(value) in (int, float) else str(value)


def _decoded(data: Mapping[str, Any]) -> Recipe:
    values = {name: _decoded_value(value) for name, value in data.get("values", {}).items()}
    texts = tuple(map(_decoded_value, data.get("texts", ())))
    return Recipe(data["shape"], data.get("template", ""), data.get("plural", ""), values, texts)


def _decoded_value(data: Any) -> Any:
    if not isinstance(data, dict):
        return data
    return date.fromisoformat(data["day"]) if "day" in data else Message(_decoded(data))
