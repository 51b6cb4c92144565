"""Carrying messages through JSON, where each is only its English.

`caveats` holds the causes, for any caller. `wording` holds the templates and values, for our own screens. It is one
string, since A2A's data parts make nested values slow to carry.
"""

import json
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, TypeVar, cast

from pydantic import BaseModel

from advisor_core.messages import Amount, ByScreen, Caveat, Message, Value, Voice

T = TypeVar("T")

WORDING = "wording"


def wording_of(*parts: object) -> str:
    """The templates and values of every message in these models, lists and mappings."""
    found: dict[str, Any] = {}

    def note(text: str) -> str:
        if isinstance(text, Message) and text not in found:
            found[text] = _encoded(text)
        return text

    mapped(list(parts), note)
    return json.dumps(found, ensure_ascii=False, separators=(",", ":"))


def with_wording(model: BaseModel) -> dict[str, Any]:
    """A model as JSON, from which it is read back with its messages whole."""
    return model.model_dump(mode="json") | {WORDING: wording_of(model)}


def with_messages(data: Any, *caused: str) -> Any:
    """JSON in which messages have their templates back, and those of the `caused` fields their causes."""
    if not isinstance(data, Mapping):
        return data
    if isinstance(wording := data.get(WORDING), str):
        known = messages_in(wording)
        data = mapped({name: data[name] for name in data if name != WORDING}, lambda text: known.get(text, text))
    if not (caused and isinstance(data.get("caveats"), list)):
        return data
    caveats = {caveat.text: caveat.message() for caveat in map(Caveat.model_validate, data["caveats"])}
    listed = {name: data[name] for name in caused if isinstance(data.get(name), list)}
    return {**data, **{name: [caveats.get(str(each), each) for each in listed[name]] for name in listed}}


@lru_cache(maxsize=8)  # a conversation's follow-ups bring the same briefs again
def messages_in(wording: str) -> dict[str, Message]:
    """By their English. Raises `ValueError` if this is no `wording`."""
    try:
        return {text: Message.restored(text, *_parts(each)) for text, each in json.loads(wording).items()}
    except (LookupError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("the wording cannot be read") from error


def mapped(value: Any, change: Callable[[str], str]) -> Any:
    """A model, a list or a mapping with every string in it changed. A model in which none changes is not copied."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, dict):
        return {mapped(key, change): mapped(each, change) for key, each in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], str | list | dict | BaseModel):
        return [mapped(each, change) for each in value]
    if isinstance(value, BaseModel):
        changed = {name: new for name, old in value.__dict__.items() if (new := mapped(old, change)) is not old}
        return value.model_copy(update=changed) if changed else value
    return value


def written(value: T, voice: Voice) -> T:
    """A model, a list or a text with each message in it as this voice writes it. Their causes stay."""

    def write(text: str) -> str:
        return text if (said := voice.any(text)) == text else Message(said).caused_like(text)

    return cast(T, mapped(value, write))


def _encoded(value: Value) -> Any:
    if isinstance(value, Message):
        return {"t": value.template, "v": {name: _encoded(each) for name, each in value.values.items()}}
    if isinstance(value, Amount):
        return {"n": value.value, "u": value.unit}
    if isinstance(value, ByScreen):
        return {"s": [*map(_encoded, value)]}
    return value if isinstance(value, str) else [*map(_encoded, value)]


def _parts(encoded: Any) -> tuple[str, dict[str, Any]]:
    return str(encoded["t"]), {name: _decoded(each) for name, each in encoded["v"].items()}


def _decoded(encoded: Any) -> Any:
    if not isinstance(encoded, dict):
        return [*map(_decoded, encoded)] if isinstance(encoded, list) else str(encoded)
    if "t" in encoded:
        template, values = _parts(encoded)
        return Message(template, **values)
    return Amount(float(encoded["n"]), str(encoded["u"])) if "n" in encoded else ByScreen(*map(_decoded, encoded["s"]))
