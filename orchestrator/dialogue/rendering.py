"""A tool's answer in the language of the conversation."""

from advisor_core.answers import Answer
from orchestrator.language import translate_markdown


def render(answer: Answer, lang: str) -> str:
    """The answer as Markdown, with its wording and its figures in that language."""
    return translate_markdown(answer.text(), lang)
