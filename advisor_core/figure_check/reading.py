"""One sentence, read: its figures, and the words, companies and periods around each."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Generic, TypeVar

from advisor_core.figure_check.evidence import Entry, Index, Subject
from advisor_core.figure_check.figures import DURATIONS, PREFIXES, Figure, find_figures, with_ranges
from advisor_core.figure_check.folding import Mark, any_of, blank, clean, ends_with, fold
from advisor_core.figure_check.periods import Period, find_dates, find_relative_periods
from advisor_core.figure_check.vocabulary import Word, vocabulary

CITATION = re.compile(r"\{\{? ?((?:[\w^=&.-]|\\_){1,100}) ?\}\}?", re.ASCII)
"""A model writes `{price}` or `{AAPL.price}`, and code puts in the figure."""
MARKER = re.compile(
    r"(?P<stop>(?<=\.))? ?[\[【［](?:(?P<numbers>\d{1,2}(?:[,、] ?\d{1,2})*)|(?i:general))[\]】］](?(stop)\.?)"
)
"""A passage's number, or the model's word that what follows is general knowledge."""

_NAMES = any_of(
    "s&p 500, s&p500, sp500, s&p 100, s&p 400, s&p 600, nasdaq 100, nasdaq-100, russell 1000, russell 2000,"
    " russell 3000, ftse 100, ftse 250, dax 40, cac 40, ibex 35, stoxx 600, stoxx 50, nikkei 225, kospi 200, csi 300,"
    " asx 200, nifty 50, dow 30, fortune 500, 日経225, 日经225, 标普500, 沪深300, 코스피200, microsoft 365, office 365,"
    " 10-k, 10-q, 8-k, 20-f, 40-f, 6-k, 13f, 401(k), 401k, 403(b), 457(b), 529 plan, form 1040, form 1099, form 8949,"
    " form 4, 1099-b, 1099-div, w-2, 12b-1, chapter 11, covid-19, 24/7, 50/30/20, 3d, 4g, 5g, 1株, 一株, 1주당,"
    " magnificent seven, magnificent 7, one-time, one-off, two-sided, zero-sum, 一点点, 百分比"
)
_FOLDED = re.compile(
    r"^[#>\s-]*\(?\d{1,2}[.)、](?!\d)"  # a list marker
    r"|(?<=[:;,] )\(?\d\)(?= )|(?<= )\(\d\)(?= [a-z])"  # the same, inside a sentence
    rf"|(?<![\d$.,]){_NAMES}(?![\d%]|[.,]\d)"
    r"|(?<![a-z])(?:step|option|tier|phase|part|item|section|paso|opcion|no\.) \d{1,2}(?![\d%]|[.,]\d)"
    r"|[#第]\d{1,2}(?!\d)"
    r"|(?<![\d.,])\d{1,2}(?:st|nd|rd|th)(?![a-z])"
    r"|(?<=[\d}]) ?(?:/ ?|out of |of |sobre |de )9(?![\d%]|[.,]\d)"  # the F-score's scale
    r"|9 ?[点점分] ?(?:満点|만점|中)|满分9分"
)
_CASED = re.compile(
    r"(?<![\w.,$])\d{4,6}\.[A-Z]{1,2}(?![A-Za-z])"  # 7203.T
    r"|(?<![A-Za-z\d])(?P<letters>[A-Z]{1,4})\d{1,4}[A-Za-z]?(?![\d%]|[.,]\d)"  # H100
    r"|(?<![A-Za-z])(?:iPhone|iOS|Windows|PlayStation|Switch|Model|Boeing|Galaxy) \d{1,3}(?![\d%]|[.,]\d| [mb]illion)",
    re.ASCII,
)
_MEASURES = {*PREFIXES, "q", "fy", "pe", "per", "pbr", "eps", "roe", "e"}


def find_harmless(cased: str, folded: str) -> list[Mark]:
    """The stretches whose digits are no figures."""
    marks = [Mark(*found.span()) for found in _FOLDED.finditer(folded)]
    return marks + [
        Mark(*found.span()) for found in _CASED.finditer(cased) if (found["letters"] or "").lower() not in _MEASURES
    ]


M = TypeVar("M", bound=Mark)

CLAUSE, PHRASE, STATEMENT = range(3)
"""How far a stretch reaches: to the next "and", past that to a comma or a cause, or past those to a "but"."""
_BREAKS = [
    re.compile(any_of("and, or, y, versus, vs, against, frente")),
    re.compile(
        r"[,)(—、\"“”「]| [-–] |: |(?:이고|이며|으며|했고|였고|었고|았고|하고|때문에|ため|ので|因为|由于)|"
        + any_of("because, since, due, driven, thanks, which, whose, porque, debido, ya que")
    ),
    re.compile(
        r"[;|。]|, (?:and|y) |(?:지만|인데|반면|に対し|ですが|ますが|而|但)|"
        + any_of("but, while, whereas, although, though, yet, so, pero, mientras, aunque")
        + "(?! far)"
    ),
]
_REMARK = re.compile(r"\([^()]{1,60}\)")
_SEPARATOR = re.compile(
    r"(?:'s)?(?:,? (?:and|y|e|y el|y del|versus|vs\.?) | ?[,/、·と和与及] ?|[와과] )(?:the |its |el |la )?"
)
_SPAN_AFTER = re.compile(r"[ の]?(?:목표(?:주가|가)|수익률|目標株価|リターン|目标价|(?:年化)?回报)")
"""These languages have no hyphen to mark "12-month target" or "5-year return" with."""
_SPAN_BEFORE = re.compile(
    any_of("past, last, next, trailing, previous, prior, coming, first, recent, ultimos, ultimas, proximos, primeros,"
           " pasados, objetivo a, rentabilidad a,"
           " 過去, 直近, 今後, 过去, 近, 最近, 未来, 前, 지난, 최근, 향후") + " ?$"
)  # fmt: skip
_AGO_AFTER = re.compile(r" ?(?:ago|earlier|before|antes|前|전)")
_AGO_BEFORE = re.compile(r"hace $")
_ACTS = re.compile(r" (?:is|has|was|rose|fell|gained|lost|returned|ha|subio|cayo)\b|[はが은는이가]|[上下][涨跌]")
"""The company's name stands for its shares: "Apple is up 12%"."""
_IS = re.compile(r"(?:\b(?:is|was|of|at|scores?|es|de)|:) $")
_COUNTED = re.compile(
    r" (?!(?:and|or|but|out|in|on|for|with|as|is|which|while|versus|vs|to|from|points?|y|en|con|sobre|puntos)\b)[a-z]"
    r"|-[a-z]| ?(?:つ|가지|개|个|项|大|種)"
)
_OF_THE = re.compile(r"\bof the $")
_OWN_POINTS = re.compile(
    r"(?:\W*$| (?:[a-z]+ )?(?:risk|reason|thing|point|figure|fact|number|caveat|question|option|step|way|strength|stock"
    r"|companies|riesgo|razon|motivo|cosa|punto|empresa)| ?(?:つ|가지|点|个|项|大))"
)
_GROUPS = dict(enumerate(("one", "two", "three", "four", "five", "six"), 1))
USUAL_SPANS = {"years": (1, 2, 3, 4, 5, 10), "months": (1, 3, 6, 12), "weeks": (52,), "days": (50, 200)}
"""Windows that market data is usually given over. Any other duration is a claim, and is checked."""


@dataclass(frozen=True)
class Company(Mark):
    """A mention of a company that the evidence is about."""

    subjects: tuple[Subject, ...]


@dataclass(frozen=True)
class Around(Generic[M]):
    """Marks near a figure, up to its neighbours: in earlier clauses, its own clause, and later clauses."""

    earlier: Sequence[M]
    before: Sequence[M]
    after: Sequence[M]
    later: Sequence[M]


class Reading:
    """Each pattern claims its stretch of the sentence, and the next sees that stretch blanked."""

    def __init__(self, sentence: str, index: Index, lang: str, context: Sequence[str] = ()) -> None:
        self.index, self.lang, self._context = index, lang, context
        self.text = clean(MARKER.sub("", sentence))
        self.folded = fold(self.text)
        self.is_verb_last = bool(re.search("[ぁ-ゟ가-힣]", self.text))
        cited = [Figure(*found.span(), kind="citation") for found in CITATION.finditer(self.text)]
        self.companies = self.companies_in(blank(self.text, cited))
        rest = blank(self.folded, [*cited, *self.companies])
        self.harmless = find_harmless(blank(self.text, cited), self.folded)
        rest = blank(rest, self.harmless)
        places = list(self._find_places(rest))
        rest = blank(rest, places)
        self.periods = find_dates(rest, lang)
        rest = blank(rest, self.periods)
        relative = find_relative_periods(rest)
        figures = find_figures(blank(rest, relative), lang)
        self.periods += relative + [self._as_period(figure) for figure in figures if figure.kind in DURATIONS]
        self.periods.sort(key=lambda period: period.start)
        claims = [figure for figure in figures if not self._only_a_span(figure)]
        self.words = self._find_words(blank(rest, [figure for figure in claims if figure.kind not in DURATIONS]))
        self.words = sorted([*self.words, *places], key=_start)
        counts = [figure for figure in claims if self._only_counts(figure)]
        group = [e for e in counts if e.value == len(index.companies) and ends_with(_OF_THE, self.folded, e.start)]
        self.harmless += [each for each in group if not _COUNTED.match(self.folded, each.end)]
        self.counts = [each for each in counts if each.value > 1 and not _OWN_POINTS.match(self.folded, each.end)]
        self.counts = [each for each in self.counts if each not in self.harmless]
        """Small numbers of things, which only a source can vouch for: "three segments"."""
        claims = [figure for figure in claims if figure not in counts]
        self.figures = sorted(claims + with_ranges(cited, self.folded), key=lambda figure: figure.start)
        remarks = [Mark(*found.span()) for found in _REMARK.finditer(self.folded)]
        remarks = [remark for remark in remarks if not inside(self.figures, remark.start, remark.end)]
        unbroken = blank(rest, [*figures, *remarks, *(w for w in self.words if w.metrics or w.claims or w.subjects)])
        found = [[each.start() for each in pattern.finditer(unbroken)] for pattern in _BREAKS]
        self._breaks = [sorted(at for breaks in found[reach:] for at in breaks) for reach in range(len(found))]
        self.terms = {term for word in self.words for term in word.terms} | vocabulary().marks(self.folded)

    @cached_property
    def previous(self) -> "Reading | None":
        """The sentence before this one."""
        return Reading(self._context[-1], self.index, self.lang, self._context[:-1]) if self._context else None

    @cached_property
    def topic(self) -> tuple[Subject, ...]:
        """The companies that the latest earlier sentence to name any was about."""
        named = next(filter(None, (self.companies_in(clean(text)) for text in reversed(self._context))), [])
        return tuple(subject for company in named for subject in company.subjects if not subject.is_peer)

    def quote(self, mark: Mark) -> str:
        """The mark as it was written."""
        return self.text[mark.start : mark.end].strip()

    def cited(self, stretch: Mark | None = None) -> list[Entry]:
        """The facts that it cites, or that one stretch of it does."""
        text = self.quote(stretch) if stretch else self.text
        return [entry for each in CITATION.findall(text) for entry in self.index.cited(each)]

    def between(self, first: Mark, second: Mark) -> str:
        """The folded text between two marks."""
        return self.folded[first.end : second.start]

    def clause(self, mark: Mark, reach: int = CLAUSE) -> Mark:
        """The stretch that holds a mark."""
        breaks = [0, *self._breaks[reach], len(self.text)]
        opening = max(bisect_left(breaks, mark.start + 1) - 1, 0)
        return Mark(breaks[opening], breaks[min(max(bisect_left(breaks, mark.end), opening + 1), len(breaks) - 1)])

    def beside(self, mark: Mark, reach: int = CLAUSE) -> Sequence[Word]:
        """The words of the stretch that holds a mark."""
        clause = self.clause(mark, reach)
        return inside(self.words, clause.start, clause.end)

    def governed(self, mark: Mark, term: str, reach: int = CLAUSE) -> list[Word]:
        """The words with this term that bear on a mark: those before it, or in Japanese and Korean also after it."""
        found = (word for word in self.beside(mark, reach) if term in word.terms)
        return [word for word in found if word.start <= mark.start or self.is_verb_last]

    def times(self, mark: Mark) -> Sequence[Period]:
        """The periods in a mark's clause, or else in one that opens the sentence: "In 2024, revenue fell"."""
        clause, opening = self.clause(mark), self.clause(Mark(0, 0))
        is_bare = not any(word.metrics or word.claims or word.subjects for word in self.beside(opening))
        return inside(self.periods, clause.start, clause.end) or inside(self.periods, 0, opening.end * is_bare)

    def is_asked(self, mark: Mark) -> bool:
        """Whether a mark is in the part of a sentence that asks."""
        return self.text.endswith("?") and self.clause(mark, PHRASE).end == len(self.text)

    def extent(self, place: int) -> tuple[int, int]:
        """The places of the two ends of a figure's range, or its own place twice."""
        edge = self.figures[place].edge
        return place - (edge == "high" and place > 0), place + (edge == "low" and place + 1 < len(self.figures))

    def around(self, marks: Sequence[M], first: int, last: int) -> Around[M]:
        """The marks around the figures from one place to another."""
        whole = Mark(self.figures[first].start, self.figures[last].end)
        clause = self.clause(whole)
        start = self.figures[first - 1].end if first else 0
        end = self.figures[last + 1].start if last + 1 < len(self.figures) else len(self.text)
        return Around(
            earlier=inside(marks, self.clause(self.figures[first - 1]).end if first else 0, clause.start),
            before=inside(marks, max(start, clause.start), whole.start),
            after=inside(marks, whole.end, min(end, clause.end)),
            later=inside(marks, clause.end, end),
        )

    def paired(self, marks: Sequence[M], place: int) -> M | None:
        """The figure's own mark where two lists run in parallel: "revenue and profit were X and Y"."""
        first = last = place
        while first and self.listed(self.figures[first - 1], self.figures[first]):
            first -= 1
        while last + 1 < len(self.figures) and self.listed(self.figures[last], self.figures[last + 1]):
            last += 1
        count = last - first + 1
        if count == 1:
            return None
        near = self.around(marks, first, last)
        for run in ([*near.earlier, *near.before][-count:], [*near.after, *near.later][:count]):
            if len(run) == count and all(map(self.listed, run, run[1:])):
                return run[place - first]
        return None

    def listed(self, first: Mark, second: Mark) -> bool:
        """Whether two marks are neighbours in a list."""
        return bool(_SEPARATOR.fullmatch(self.between(first, second)))

    def companies_in(self, cased: str) -> list[Company]:
        """Where a text names a company of the evidence."""
        symbols, names = _company_patterns(tuple(self.index.by_name))
        named = [Company(*found.span(), tuple(self.index.by_name[found[0]])) for found in names.finditer(fold(cased))]
        listed = symbols.finditer(blank(cased, named))
        named += [Company(*found.span(), tuple(self.index.by_name[found[0]])) for found in listed]
        return sorted(named, key=lambda company: company.start)

    def _as_period(self, figure: Figure) -> Period:
        ago = _AGO_AFTER.match(self.folded, figure.end) or ends_with(_AGO_BEFORE, self.folded, figure.start)
        if ago and figure.kind == "years":
            return Period(figure.start, figure.end, "back", figure.value)
        return Period(figure.start, figure.end, "span", figure.value * DURATIONS[figure.kind])

    def _only_a_span(self, figure: Figure) -> bool:
        """Whether a duration only says what another figure covers, as in "12-month target"."""
        if figure.kind not in DURATIONS:
            return False
        usual = figure.value in USUAL_SPANS[figure.kind]
        joined = "-" in self.quote(figure) or _SPAN_AFTER.match(self.folded, figure.end)
        if usual and (joined or figure.kind == "weeks" or ends_with(_SPAN_BEFORE, self.folded, figure.start)):
            return True
        months = figure.value * DURATIONS[figure.kind]
        timed = any(entry.fact.unit in DURATIONS for entry in self.index.entries)
        entries = self.cited() if timed else self.index.entries
        return (usual and not timed) or any(each.months == months for each in entries)

    def _only_counts(self, figure: Figure) -> bool:
        """Whether a small number only counts things that no fact does."""
        if not figure.bare or figure.value > (12 if figure.spelled else 10) or figure.edge:
            return False
        counted = (term for w in inside(self.words, figure.end, figure.end + 14) if not w.qualifier for term in w.terms)
        if figure.value > 1 and any(
            e.fact.unit == "count" for term in counted for e in self.index.by_term.get(term, ())
        ):
            return False
        if figure.spelled and self.quote(figure).lower() in ("one", "once", "uno"):
            return not re.match(r"[.,]|$", self.folded[figure.end :]) or not ends_with(_IS, self.folded, figure.start)
        return bool(_COUNTED.match(self.folded, figure.end)) or (
            figure.spelled and not ends_with(_IS, self.folded, figure.start)
        )

    def _find_places(self, rest: str) -> Iterator[Word]:
        """The phrases that put a company first or last in an order that is known."""
        for topic in self.index.orders.keys() & vocabulary().orders.keys():
            group = _GROUPS.get(sum(map(len, self.index.orders[topic])), "group")
            for end, phrases in vocabulary().orders[topic].items():
                for found in re.finditer(rf"(?:tied (?:as|for) )?(?:the )?{phrases}(?: of the {group})?", rest):
                    yield Word(*found.span(), frozenset({topic, end}), claims=frozenset({"order"}), qualifier=True)

    def _find_words(self, rest: str) -> list[Word]:
        # In capitals PER is the P/E, as Spanish, Korean and Japanese write it.
        ratios = [Mark(*found.span()) for found in re.finditer(r"(?<![A-Za-z])PER(?![A-Za-z])", self.text)]
        words = list(vocabulary().read(blank(rest, ratios)))
        words += [replace(word, start=at.start, end=at.end) for at in ratios for word in vocabulary().read("p/e")]
        spans = [period for period in self.periods if period.kind == "span" and period.length == 12]
        words += [implied(period, "year_span") for period in spans]
        words += [implied(period, "forward") for period in self.periods if period.kind == "ahead"]
        for name in self.harmless:  # Labels may hold a name such as 401(k), or a company's.
            terms = [word.main_term for word in vocabulary().read(self.folded[name.start : name.end])]
            words += [implied(name, *terms)] if terms and all(term in self.index.by_term for term in terms) else []
        for company in self.companies:
            names = [name for subject in company.subjects for name in (subject.ticker or "", *subject.names)]
            terms = [word.main_term for word in vocabulary().read(fold(" ".join(names)))]
            words.append(implied(company, *terms, *(["company"] if _ACTS.match(self.folded, company.end) else [])))
        return sorted(words, key=lambda word: word.start)


def implied(at: Mark, *terms: str) -> Word:
    """A qualifier that something other than a word stands for, as the start of a range does for "low"."""
    return Word(at.start, at.end, frozenset(terms), qualifier=True)


def inside(marks: Sequence[M], start: int, end: int) -> Sequence[M]:
    """Those of the ordered marks that begin in a stretch."""
    return marks[bisect_left(marks, start, key=_start) : bisect_left(marks, end, key=_start)]


def distance(first: Mark, second: Mark) -> int:
    """How many characters lie between two marks."""
    return max(first.start - second.end, second.start - first.end, 0)


def _start(mark: Mark) -> int:
    return mark.start


@lru_cache(maxsize=64)
def _company_patterns(known: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Tickers match only in capitals, since ALL and NOW are also words. Names are kept folded."""
    symbols = [name for name in known if name == name.upper() and name.isascii() and len(name) > 1]
    names = [name for name in known if name != name.upper() or not name.isascii()]
    return (
        re.compile(rf"(?<![A-Za-z\d/])(?<!\d[.,]){any_of(symbols) if symbols else '(?!)'}(?![A-Za-z\d/]|[.,]\d)"),
        re.compile(rf"(?<![\d$]){any_of(names)}" if names else "(?!)"),
    )
