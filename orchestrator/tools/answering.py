"""Cutting a search's passages down to the sentences that hold what was asked, since a search always finds something."""

import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib.resources import files

from advisor_core.passages import CELL, Passage
from advisor_core.reading.blocks import sentences_of
from advisor_core.search.question import RELATED, understand
from advisor_core.search.terms import terms_of
from orchestrator.language.times import time_of
from orchestrator.language.words import Lexicon, lexicon, word_lists, words_of
from orchestrator.tools.measures import measures_among

NO_ANSWER = "I found no passage that answers that."
MOST_SHOWN, MOST_SENTENCES = 3, 2
LEAST_HELD = 0.6
"""The share of a question's own words that a sentence must hold, as they are or by another name."""
_NAME = r"(?<![\w.] )(?!Chief|Executive|President|Vice|Senior|The|Our)[A-Z][\w.-]+( [A-Z][\w.-]*){1,3}"
_NUMBER = r"\b(?!(19|20)\d\d\b)\d[\d,.]*(?<![,.])"
_AN_INDEX = re.compile(r"(?i)\bexhibits?\b")
_OF_A_SEARCH = (
    "search filing 10-k 10-q 10k annual sec document uploaded pdf passage quote disclose disclosure words wording "
    "check section per latest precisely exactly describe told written"
)
_OF_A_RATING = "buy sell hold keep good stock share invest investment worth rate rating advice advise recommend time"


@cache
def _particulars() -> dict[str, dict[str, str]]:
    return tomllib.loads((files(__package__) / "answering.toml").read_text("utf-8"))


def particular(question: str) -> dict[str, str] | None:
    """The entry of `answering.toml`, if the question asks for that and no more: "the CEO's pay" is another matter."""
    words = words_of(question)
    found = Lexicon({name: entry["asked"] for name, entry in _particulars().items()}).find(words)
    rest = " ".join(question[each.start : each.end] for each in words if not each.within(found))
    is_all = set(_subject(rest)) <= set(terms_of("work employ book name spend spent spending budget big"))
    return _particulars()[found[0].key] if found and is_all and not measures_among(words) else None


def words_to_search(question: str) -> str:
    """The question, or the words in which a filing would answer it."""
    return entry["search"] if (entry := particular(question)) else question


def answering(question: str, passages: Sequence[Passage]) -> list[Passage]:
    """Each with only its sentences or rows that bear on the question. Those with none are left out."""
    if entry := particular(question):
        says = re.compile(entry["says"].replace("NAME", _NAME))
        years = [str(year) for year in time_of(question).years]
        annual_first = sorted(passages, key=lambda each: each.form == "10-Q")
        passages = [each for each in annual_first if all(year in each.text for year in years)]
        return [*_cut(passages, lambda text: bool(says.search(text)), most=1)][:1]
    subject, counted = _subject(question), re.search(r"(?i)\bhow many (\w+)", question)
    wanted = (
        rf"(?i){_NUMBER}( [\w-]+){{0,2}} {counted[1][:5]}" if counted else _NUMBER * ("how much" in question.lower())
    )

    def holds(text: str) -> bool:
        terms = f" {' '.join(terms_of(text))} "
        held = [any(f" {name} " in terms for name in names) for names in subject.values()]
        return bool(held) and sum(held) >= LEAST_HELD * len(held) and bool(re.search(wanted, text))

    return [*{each.text: each for each in _cut(passages, holds, most=MOST_SENTENCES)}.values()][:MOST_SHOWN]


def asks_more_than_a_rating(question: str, name: str) -> bool:
    """Whether a filing could bear on it. A search for "should I buy Tesla" finds only tables of Tesla's equity."""
    return bool(_subject(question).keys() - terms_of(f"{name} {_OF_A_RATING}"))


def _subject(question: str) -> dict[str, list[str]]:
    """The terms that say what is asked about, each with the others that stand for it."""
    words = words_of(question)
    idle = [each for each in lexicon().find(words) if each.key in ("", "say", "who", "where", *word_lists()["light"])]
    subject = {}
    for word in (each for each in words if not each.key.isdigit()):
        typed = question[word.start : word.end]
        # Alone, a word is looked for even if it says nothing, so it is read beside others.
        wanted = understand(f"{typed} {_OF_A_SEARCH}").wanted
        names = [name for alike, weight in wanted.items() if weight >= RELATED for name in alike]
        names = [name for name in names if not {*name.split()} & {*terms_of(_OF_A_SEARCH)}]
        if names and (len(names) > 1 or not word.within(idle)):
            subject[names[0]] = names
    return subject


def _cut(passages: Sequence[Passage], bears: Callable[[str], bool], most: int) -> Iterator[Passage]:
    for passage in passages:
        lines = passage.text.splitlines()
        parts = [part for line in lines for part in ([line] if CELL in line else sentences_of(line))]
        kept = [each for each in parts if bears(each) and each != passage.heading][:most]
        is_front_matter = passage.form and not passage.section
        if kept and not (is_front_matter or _AN_INDEX.search(f"{passage.section} {passage.heading}")):
            rows = [each for each in kept if CELL in each]
            # What stands above a table's first row gives its units, and that row its years.
            head = lines[: next((at + 1 for at, each in enumerate(lines) if CELL in each), 0)]
            head = [each for each in head if CELL in each or re.search(r"(?i)in (mill|thous|bill)", each)]
            if rows and head[-1].count(CELL) < rows[0].count(CELL):  # it has no cell above the rows' names
                head[-1] = CELL + head[-1]
            text = "\n".join(dict.fromkeys([*head, *rows])) if rows else " … ".join(kept)
            yield passage.model_copy(update={"text": text, "is_table": bool(rows)})
