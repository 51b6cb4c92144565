"""Taking a reasoning model's thoughts out of its reply, where its server leaves them in as `<think>` blocks."""

import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Any

from google.adk.models.llm_response import LlmResponse
from google.genai import types

from advisor_core.agents.history import text_of

_OPEN, _CLOSE = "<think>", "</think>"
_TAG = re.compile(r"(</?think>)")
_OPENED_BY_THE_PROMPT = re.compile(r"qwen-?3|qwq|deepseek|\br1\b|think|reason|glm|minimax|nemotron|exaone", re.I)
"""Families whose chat templates may write the opening tag, so that a reply starts in the middle of a thought."""
_seen_unopened: set[str] = set()


class _Thoughts:
    """Reads a reply piece by piece, and gives back what is known to be no thought."""

    def __init__(self, may_be_open: bool) -> None:
        self.may_be_open = may_be_open
        """Whether the text so far must wait, since a closing tag may yet show it to be a thought."""
        self.was_unopened = False
        self._inside = self._begun = False
        self._unread = self._kept = ""

    def feed(self, piece: str) -> str:
        text = self._unread + piece
        start = text.rfind("<")
        splits_a_tag = start >= 0 and any(tag.startswith(text[start:]) for tag in (_OPEN[:-1], _CLOSE[:-1]))
        text, self._unread = (text[:start], text[start:]) if splits_a_tag else (text, "")
        for part in _TAG.split(text):
            if part == _CLOSE and not self._inside:
                self._kept, self.was_unopened = "", True
            if part in (_OPEN, _CLOSE):
                self._inside, self.may_be_open = part == _OPEN, False
            elif not self._inside:
                self._kept += part
        return "" if self.may_be_open else self._take()

    def finish(self) -> str:
        """The rest. A thought that was never closed runs to the end."""
        self._kept += "" if self._inside else self._unread
        self._unread = ""
        return self._take()

    def _take(self) -> str:
        text, self._kept = self._kept if self._begun else self._kept.lstrip(), ""
        self._begun = self._begun or bool(text)
        return text


async def without_thoughts(responses: AsyncGenerator[LlmResponse], model: str) -> AsyncGenerator[LlmResponse]:
    """The same stream without thoughts. A model that may leave out the opening tag is read to its first tag or end."""
    waits = model in _seen_unopened or bool(_OPENED_BY_THE_PROMPT.search(model))
    stream = _Thoughts(waits)
    async with aclosing(responses):
        async for response in responses:
            parts = (response.content and response.content.parts) or []
            if response.partial:
                if any(part.thought for part in parts):  # the server sets thoughts apart itself
                    stream.may_be_open = waits = False
                text = stream.feed(text_of(response.content))
            else:
                text = stream.finish()
            if stream.was_unopened:
                _seen_unopened.add(model)
            # With no tag before the limit on tokens, such a model was still thinking.
            unfinished = waits and response.finish_reason == types.FinishReason.MAX_TOKENS and stream.may_be_open
            if text and not unfinished:
                yield LlmResponse(content=types.Content(role="model", parts=[types.Part(text=text)]), partial=True)
            if not response.partial:
                if response.content:
                    whole = _Thoughts(may_be_open=True)
                    text = "" if unfinished else whole.feed(text_of(response.content)) + whole.finish()
                    others = [part for part in parts if part.thought or not part.text]
                    response.content.parts = [types.Part(text=text), *others] if text else others
                yield response


def keep_ollamas_tags() -> None:
    """LiteLLM 1.106 deletes the tags from Ollama's stream, and passes on what lay between them as the answer."""
    from litellm.llms.ollama.chat.transformation import OllamaChatCompletionResponseIterator as Reader

    parse = Reader.chunk_parser

    def parse_with_tags(reader: Any, chunk: dict[str, Any]) -> Any:
        parsed = parse(reader, chunk)
        if content := chunk["message"].get("content"):
            parsed.choices[0].delta.content = content
            parsed.choices[0].delta.reasoning_content = chunk["message"].get("thinking")
        return parsed

    Reader.chunk_parser = parse_with_tags
