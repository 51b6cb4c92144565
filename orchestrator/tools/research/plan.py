"""What the loop is to look into, and the judge's feedback that adds to it."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, Field

from advisor_core.display import as_text
from orchestrator.language import tr, translate
from orchestrator.tools.research.topics import TOPICS

MOST_TICKERS = 6
MOST_TOPICS = 6
MOST_SEARCHES = 2
MOST_SUMS = 6


class Plan(BaseModel):
    """Each topic is looked into for each ticker."""

    tickers: list[str] = []
    topics: list[str] = []
    searches: list[str] = []
    sums: list[str] = Field([], description="Formulas that the calculator has accepted.")

    def __bool__(self) -> bool:
        return any((self.tickers, self.topics, self.searches, self.sums))

    def joined(self, more: "Plan") -> "Plan":
        """This plan, and as much of another as the limits allow."""

        def both(own: Iterable[str], added: Iterable[str], limit: int) -> list[str]:
            return list(dict.fromkeys([*own, *added]))[:limit]

        return Plan(
            tickers=both(self.tickers, more.tickers, MOST_TICKERS),
            topics=both(self.topics, more.topics, max(MOST_TOPICS, len(self.topics))),
            searches=both(self.searches, more.searches, MOST_SEARCHES),
            sums=both(self.sums, more.sums, MOST_SUMS),
        )

    def beyond(self, earlier: "Plan") -> "Plan":
        """What this plan has that an earlier one lacks."""
        return Plan(**{name: [each for each in own if each not in getattr(earlier, name)] for name, own in self})

    def steps(self, lang: str) -> list[str]:
        """The plan as lines of Markdown."""
        topics = ", ".join(translate(TOPICS[name].title, lang) for name in self.topics)
        lines = [
            self.tickers and tr("Look at: {tickers}", lang, tickers=as_text(", ".join(self.tickers))),
            topics and tr("Compare: {topics}", lang, topics=topics),
            *(tr("Search the web: {query}", lang, query=as_text(query)) for query in self.searches),
            self.sums and tr("Use the calculator", lang),
        ]
        return [f"- {line}" for line in lines if line]


class Feedback(BaseModel):
    """The judge's view of a round. It is kept in session state as `research_feedback`, and steers the next."""

    grade: Literal["pass", "fail"]
    reasons: list[str] = Field([], description="In code's words, never a model's.")
    more: Plan = Plan()
