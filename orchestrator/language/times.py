"""The time that a question about a security is about."""

from dataclasses import dataclass, field, replace

from advisor_core.figure_check.figures import DURATIONS, Figure, find_figures
from advisor_core.figure_check.folding import fold
from orchestrator.language.phrases import patterns
from orchestrator.language.words import Word

_MONTHS = {"past_day": 12 / 365, "past_week": 12 / 52, "past_month": 1, "past_year": 12, "past_decade": 120}
_MONTHS |= {"quarter_before_last": 3, "year_before_last": 12}
_MEANS = {"quarter_before_last": ("quarter", "ago"), "year_before_last": ("ago",)}


@dataclass(frozen=True)
class When:
    """With nothing set, it is now."""

    years: tuple[int, ...] = ()
    months: float | None = None
    """How far back from the latest figure."""
    named: frozenset[str] = frozenset()
    """Of the entries of `[times]` in `phrases.toml`, such as `quarter`, `this_year` or `trend`."""
    spans: tuple[Word, ...] = field(default=(), compare=False)

    def __bool__(self) -> bool:
        return bool(self.years or self.months or self.named)

    def in_words(self) -> str:
        """What `time_of` reads back as the same."""
        back = [f"{self.months / DURATIONS['days']:.0f} days"] if self.months else []
        return ", ".join(
            [*(f"in {year}" for year in self.years), *back, *(_WORDS[name] for name in sorted(self.named))]
        )


_WORDS = {
    "quarter": "last quarter",
    "quarters": "by quarter",
    "trailing": "ttm",
    "this_year": "this year",
    "last_year": "last year",
    "trend": "trend",
    "since": "since",
    "ago": "ago",
}


def time_of(text: str) -> When:
    """The years, the span and the kind of period that a cleaned text names."""
    folded, spans, months = fold(text), list[Word](), None
    for name, pattern in patterns("times").items():
        for found in pattern.finditer(folded):
            if not (span := Word(name, *found.span())).within(spans):
                spans.append(span)
                months = _MONTHS.get(name, months)
    for figure in figures_in(folded):
        if figure.kind in DURATIONS and not (span := Word("span", figure.start, figure.end)).within(spans):
            spans.append(span)
            months = figure.value * DURATIONS[figure.kind]
    years = [int("".join(filter(str.isdigit, folded[each.start : each.end]))) for each in spans if each.key == "year"]
    named = frozenset(name for span in spans for name in _MEANS.get(span.key, [span.key]))
    return When(tuple(years), months, named & _WORDS.keys(), tuple(spans))


def figures_in(folded: str, lang: str = "en") -> list[Figure]:
    """The numbers that are meant as numbers: not those of "401(k)", "S&P 500", "which one" or "double"."""
    text = patterns("intents")["numbered_name"].sub(lambda found: " " * len(found[0]), folded)
    return [
        replace(figure, spelled=False)
        for figure in find_figures(text, lang)
        if figure.kind not in ("factor", "citation")
        and (lang == "es" or text[figure.start : figure.end] != "once")
        and not (figure.spelled and figure.kind == "plain" and figure.value < 2)
        and not (figure.spelled and figure.kind == "percent" and "cent" not in text[figure.start : figure.end])
    ]
