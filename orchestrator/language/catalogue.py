"""Translations, kept in one TOML file a language and keyed by the English text.

Whatever is stored or sent is English, and is translated when it is shown. By then a sentence holds its values, so
`translate` works out which template made it. A sentence at a time, it tries the exact text, then a template, then a
composite label such as `Peers' median: P/E`. What none fits is left as it is.
"""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path

from orchestrator.language.figures import rewrite_figure
from orchestrator.language.templates import PLACEHOLDER, Template, Templates

LANGUAGES = {"en": "English", "es": "Español", "ko": "한국어", "ja": "日本語", "zh": "中文"}

LONGEST_TEXT = 1000
MOST_SENTENCES = 4
DEEPEST_NESTING = 4
"""Our longest message, longest entry and most nested label are within these, which bound the work on any text."""
DISTINCTIVE_WEIGHT = 20
"""A template with less fixed text fits prose by chance, so it may hold only names, figures and our own wording."""
SLIGHT_WEIGHT = 6
"""With less still, as in `{one} and {other}`, it fits companies' names too: of names it may hold only tickers."""
REMEMBERED_TEXTS = 8192
"""A report shows about 600 texts, and most are the same in the next one."""

_SENTENCE_BREAK = re.compile(r"(?<=[.?!])(?<! Inc\.)(?<! Co\.)(?<! Corp\.)(?<! Ltd\.)(?<!U\.S\.) (?!\()")
_PROSE = re.compile(r"(?<!\S)[a-z]{2,}(?!\S)|[^\x00-\u024f\u2010-\u2027]")
"""A plain lower-case word or another script. Tickers, dates, names and identifiers have neither."""


class Catalogue:
    """One language's wording. Its private methods give None for a text that is not ours."""

    def __init__(self, lang: str, entries: dict[str, str]) -> None:
        self.lang, self.entries = lang, entries
        self._templates = Templates(entries)
        punctuation = ("", "、", "：", "。") if lang in ("ja", "zh") else (" ", ", ", ": ", ".")
        self._space, self._comma, self._colon, self._stop = punctuation

    def translate(self, text: str) -> str | None:
        """A label, or as many of a message's sentences as are known."""
        if not text.endswith((".", "?", "!")):
            return self._phrase(text, DEEPEST_NESTING)
        sentences, said, known = _SENTENCE_BREAK.split(text), "", False
        while sentences:
            count, translated = self._opening(sentences)
            said += translated + self._space if translated else f"{sentences[0]} "
            known = known or bool(translated)
            del sentences[:count]
        return said.rstrip(" ") if known else None

    def _opening(self, sentences: list[str]) -> tuple[int, str | None]:
        """The longest run of opening sentences that is one entry: its length and its translation."""
        for count in range(min(len(sentences), MOST_SENTENCES), 1, -1):
            if translated := self._phrase(" ".join(sentences[:count]), DEEPEST_NESTING):
                return count, translated
        return 1, self._sentence(sentences[0])

    def _sentence(self, text: str) -> str | None:
        """One sentence, which may be only a label and a full stop, as the description of an argument is."""
        if translated := self._phrase(text, DEEPEST_NESTING):
            return translated
        label = self.entries.get(text[:-1]) if text.endswith(".") else None
        return label + self._stop if label else None

    def _phrase(self, text: str, depth: int) -> str | None:
        if translated := self._exact(text):
            return translated
        return (self._filled(text, depth) or self._composite(text, depth)) if depth else None

    def _exact(self, text: str) -> str | None:
        """An entry. A label keeps its entry when it loses its capital to stand inside a sentence."""
        if text in self.entries:
            return self.entries[text]
        if text[:1].islower() and (label := self.entries.get(text[0].upper() + text[1:])):
            return label[0].lower() + label[1:] if label[1:2].islower() else label
        return None

    def _filled(self, text: str, depth: int) -> str | None:
        for template, values in self._templates.fitting(text):
            if any(_overruns(template, value) for value in values.values()):
                continue
            known = {name: self._value(value, depth - 1) for name, value in values.items()}
            if all(known[name] or _may_hold(template, value) for name, value in values.items()):
                return _fill(self.entries[template.english], {name: known[name] or values[name] for name in values})
        return None

    def _value(self, text: str, depth: int) -> str | None:
        """What stood in a placeholder: a figure, a label, a sentence less its full stop, or a list of labels."""
        if translated := rewrite_figure(text, self.lang) or self._phrase(text, depth):
            return translated
        if sentence := self._phrase(f"{text}.", depth):
            return sentence.removesuffix(self._stop)
        items = [(item, self._phrase(item, min(depth, 1))) for item in text.split(", ")]
        return self._comma.join(known or item for item, known in items) if any(known for _, known in items) else None

    def _composite(self, text: str, depth: int) -> str | None:
        """`Peers' median: P/E` or `AAPL: Weight`. Either side may be a name, but a clause is never left half done."""
        head, _, tail = text.partition(": ")
        if not tail:
            return None
        first, second = self._phrase(head, depth - 1), self._phrase(tail, depth - 1)
        is_clause = (tail[0].islower() and " " in tail) or _SENTENCE_BREAK.search(tail)
        if _SENTENCE_BREAK.search(head) or not (second or (first and not is_clause)):
            return None
        return f"{first or head}{self._colon}{second or tail}"


def _overruns(template: Template, value: str) -> bool:
    """Whether a placeholder has swallowed another sentence, or half of a composite label."""
    return bool(_SENTENCE_BREAK.search(value)) or (template.weight < DISTINCTIVE_WEIGHT and ": " in value)


def _may_hold(template: Template, unknown: str) -> bool:
    """Whether a text with this in a placeholder was still, beyond reasonable doubt, made from the template."""
    if template.weight >= DISTINCTIVE_WEIGHT:
        return True
    if _PROSE.search(unknown):
        return False
    return template.weight >= SLIGHT_WEIGHT or (unknown == unknown.upper() and " " not in unknown)


def _fill(wording: str, values: dict[str, str]) -> str:
    return PLACEHOLDER.sub(lambda found: values[found[1]], wording)


def tables(lang: str) -> dict[str, dict[str, str]]:
    """A language's file, as it is written. Its tables only group the entries."""
    return tomllib.loads(Path(__file__).with_name(f"{lang}.toml").read_text(encoding="utf-8"))


@cache
def catalogue(lang: str) -> Catalogue:
    """The catalogue of one of `LANGUAGES` other than English, read on first use."""
    return Catalogue(lang, {english: wording for table in tables(lang).values() for english, wording in table.items()})


def needs_translating(lang: str) -> bool:
    """Whether this is a language with a catalogue."""
    return lang != "en" and lang in LANGUAGES


def tr(template: str, lang: str, /, **values: object) -> str:
    """An English template in `lang`, with its `{names}` filled in. The values go in as they are."""
    wording = catalogue(lang).entries.get(template, template) if needs_translating(lang) else template
    return wording.format(**values)


def translate(text: str, lang: str) -> str:
    """Finished English text in `lang`. What has no translation, or is translated already, is left as it is."""
    return _translate(text, lang) if needs_translating(lang) and len(text) <= LONGEST_TEXT else text


@lru_cache(maxsize=REMEMBERED_TEXTS)
def _translate(text: str, lang: str) -> str:
    wording = catalogue(lang)
    return wording.entries.get(text) or wording.translate(text) or text
