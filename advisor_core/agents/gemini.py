"""Tool schemas that Gemini can fill in.

It takes an object only with named properties, and LiteLLM passes any other on bare: Gemini then refuses the whole
request, or always sends `{}`. Such an argument is declared as JSON in a string, and decoded from the reply.
"""

import json
from contextlib import suppress
from typing import Any

from google.adk.models.lite_llm import LiteLLMClient

MAX_DEPTH = 8
"""Below this a value is JSON in a string, which also ends a schema that refers to itself."""
_Schema = dict[str, Any]
_SCALARS = {bool: "boolean", int: "integer", float: "number", str: "string"}


class GeminiClient(LiteLLMClient):
    """Sends each tool's schema in that form."""

    async def acompletion(self, model: Any, messages: Any, tools: Any, **options: Any) -> Any:
        return await super().acompletion(model, messages, tools and [_declared(tool) for tool in tools], **options)


def _declared(tool: _Schema) -> _Schema:
    if "function" not in tool:
        return tool
    function = dict(tool["function"])
    schema = function.pop("parameters", {})
    if (parameters := _spelled_out(schema, schema))["type"] == "object":  # a tool with no arguments declares none
        function["parameters"] = parameters
    return tool | {"function": function}


def _spelled_out(node: Any, root: _Schema, depth: int = 0) -> _Schema:
    schema = _resolved(node, root)
    if (kind := _kind(schema, depth)) is None:
        shape = "a JSON object" if schema.get("type") == "object" else "JSON"
        return {"type": "string", "description": f"{schema.get('description', '')} Write it as {shape}.".strip()}
    own = {key: value for key, value in schema.items() if key not in ("$defs", "definitions", "additionalProperties")}
    if kind == "object":
        own["properties"] = {name: _spelled_out(each, root, depth + 1) for name, each in schema["properties"].items()}
    elif kind == "array":
        own["items"] = _spelled_out(schema.get("items"), root, depth + 1)
    return own | {"type": kind}


def decoded(value: Any, node: Any, root: _Schema, depth: int = 0) -> Any:
    """A value that Gemini sent, as the tool's own schema has it. What is not JSON is left for the tool to judge."""
    schema = _resolved(node, root)
    kind = _kind(schema, depth)
    if kind is None and isinstance(value, str):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    if kind == "object" and isinstance(value, dict):
        known = schema["properties"]
        return {
            key: decoded(each, known[key], root, depth + 1) if key in known else each for key, each in value.items()
        }
    if kind == "array" and isinstance(value, list):
        return [decoded(each, schema.get("items"), root, depth + 1) for each in value]
    return value


def _kind(schema: _Schema, depth: int) -> str | None:
    """The one type that Gemini can be told, if there is one."""
    kind = schema.get("type") or ("object" if "properties" in schema else None)
    if kind is None and (examples := schema.get("enum") or [schema.get("const")]):
        kind = _SCALARS.get(type(examples[0]))
    bare = kind == "object" and not (isinstance(schema.get("properties"), dict) and schema["properties"])
    return kind if isinstance(kind, str) and not bare and depth < MAX_DEPTH else None


def _resolved(node: Any, root: _Schema) -> _Schema:
    """The schema with its reference followed, and "this or null" read as this. A true choice has no type."""
    schema = dict(node) if isinstance(node, dict) else {}
    for _ in range(MAX_DEPTH):
        if isinstance(kinds := schema.get("type"), list) and len(real := [k for k in kinds if k != "null"]) == 1:
            schema["type"] = real[0]
        if isinstance(reference := schema.pop("$ref", None), str):
            inner: Any = root
            for step in reference.split("/")[1:]:
                inner = inner.get(step) if isinstance(inner, dict) else None
        else:
            listed = [schema.pop(key, None) for key in ("anyOf", "oneOf", "allOf")]
            options = [o for each in listed if isinstance(each, list) for o in each if o != {"type": "null"}]
            if len(options) != 1:
                break
            inner = options[0]
        schema = (inner if isinstance(inner, dict) else {}) | schema
    return schema
