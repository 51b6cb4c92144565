"""What a model may say: the facts, ratings, passages and wording that a conversation has gathered."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from advisor_core.answers import Answer
from advisor_core.display import show
from advisor_core.facts import GIVEN, Fact, label_of
from advisor_core.figure_check.figures import DURATIONS, find_figures
from advisor_core.figure_check.folding import clean, fold
from advisor_core.figure_check.periods import find_dates
from advisor_core.figure_check.vocabulary import Metric, Name, is_a, vocabulary
from advisor_core.passages import Passage
from advisor_core.units import POINTS, is_currency

_SERIES = re.compile(r"(?P<base>.+?)(?:_prev(?P<back>\d+)|_(?P<recent>ttm|mrq)|_(?P<interim>\d+m_\d{8}|mrq_prev\d+))?")
_DATED = re.compile(r"_(?:\d{8}|prev\d+)$")
DAYS_A_YEAR = 365.25
_SPAN = re.compile(r"(?<![a-z\d])(\d+)[ -]?(y|m|w|d)(?:ears?|onths?|eeks?|ays?)?(?![a-z])")
_MONTHS_IN = {unit[0]: months for unit, months in DURATIONS.items()}
_PEER = re.compile(r"([A-Z\d][A-Z\d.-]{0,11}): ")
_LONG_NAME = re.compile(r"[A-Z]\w+(?: [A-Z]\w+){2,}(?=:)")
_COMPARED = re.compile(
    r"[a-z]+\d_(?P<id>\w+) (?:(?P<name>.+) \()?(?P<ticker>[A-Z\d^][A-Z\d.=-]{0,11})\)?: (?P<label>.+)"
)
"""The id and label of one security's fact in a comparison: `a1_total_debt Apple (AAPL): Total debt`."""
_TITLE = re.compile(r"(?:.*(?:: | of | for | on | about ))?(.+?) \(([^()]+)\)")
_LEGAL_FORM = re.compile(
    r"^the |(?:[ ,.&]+(?:inc|corp|corporation|company|co|ltd|limited|plc|p\.l\.c|s\.?a|n\.?v|se|ag|group|holdings?"
    r"|com))+\.?$"
)
_COMMON_FIRST_WORDS = frozenset(
    "advanced american bank british china first general global international national new public royal united".split()  # noqa: SIM905
)


@dataclass(eq=False)
class Subject:
    """A security, or what answers with no ticker are about."""

    ticker: str | None
    names: set[str] = field(default_factory=set)
    rating: str | None = None
    tone: str | None = None
    """Of the latest verdict that is not a rating: good or warn."""
    is_peer: bool = False
    """Whether it is known only from another company's table of peers."""
    facts: dict[str, Fact] = field(default_factory=dict)
    aliases: dict[str, str] = field(default_factory=dict)
    """The ids that its facts go by in a comparison."""
    captions: dict[str, str] = field(default_factory=dict)
    """The row and column under which a table shows a fact."""
    passages: list[Passage] = field(default_factory=list)
    wording: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """The part of the wording that is whole sentences, and that a model may see."""
    gaps: list[str] = field(default_factory=list)
    """They vouch for no figure, since one may hold an error's text, and that may be anybody's."""

    @cached_property
    def entries(self) -> dict[str, "Entry"]:
        """Its facts, with what names them."""
        return {fact_id: _entry(self, fact_id, fact) for fact_id, fact in self.facts.items()}


@dataclass(frozen=True, eq=False)
class Entry:
    """A fact, prepared for matching."""

    subject: Subject
    id: str
    fact: Fact
    series: str
    """The id without its period: `revenue` for `revenue_prev2`."""
    years_back: int
    metric: Metric | None
    """None for a fact that only its label names."""
    labels: tuple[Name, ...]
    months: float | None
    """The span that it is measured over, where that is known and matters."""
    interim: bool
    """Whether it is for part of a year."""
    peer: str | None
    """The ticker that a label such as `MSFT: P/E` gives the fact to."""

    @property
    def names(self) -> tuple[Name, ...]:
        """Each way to name it."""
        return (*(self.metric.names if self.metric else ()), *self.labels)

    @property
    def key(self) -> str:
        """What it measures, whatever its period."""
        return self.metric.id if self.metric else self.series

    @property
    def is_personal(self) -> bool:
        """Whether it is of the user's own money, though perhaps in a company's shares."""
        is_theirs = not self.subject.ticker or any(fact.source == GIVEN for fact in self.subject.facts.values())
        return is_theirs and not (self.metric or is_a(self.id, "part"))

    @cached_property
    def alike(self) -> list[Fact]:
        """The same figure, of the same length, at every time that is known. The latest is first."""
        stem = _DATED.sub("", self.id)
        found = (fact for name, fact in self.subject.facts.items() if _DATED.sub("", name) == stem)
        return sorted(found, key=lambda fact: fact.as_of, reverse=True)

    @property
    def age(self) -> float:
        """How many years it is behind the latest like it, to the nearest quarter."""
        return self.years_before(self.alike[0]) if self.interim else self.years_back

    def years_before(self, later: Fact) -> float:
        """To the nearest quarter."""
        return round(4 * (later.as_of - self.fact.as_of).days / DAYS_A_YEAR) / 4

    @property
    def family(self) -> str:
        """What it shares with the same figure of another company, peer, holding or part."""
        if is_a(self.id, "part"):
            return self.id.partition("_")[0] + "".join(re.findall("_(?:share|growth)$", self.id))
        return re.sub(r"^peer\d+_|(?<=^holding)\d+|(?<=^sector)\d+", "", self.id)

    def in_year(self, years_back: int) -> str:
        """The id of the same figure in another year."""
        return f"{self.series}_prev{years_back}" if years_back else self.series

    def describe(self, lang: str) -> str:
        """For a message to the model: the label, the value and the citation."""
        owner = f"{self.subject.ticker}." if self.subject.ticker else ""
        label = label_of(self.id, self.fact)
        return f"{label} ({self.fact.as_of.isoformat()}) is {show(self.fact, lang)}, cited as {{{owner}{self.id}}}"


class Evidence:
    """Facts by company, the computed ratings, our own wording, and what the user typed."""

    def __init__(
        self,
        facts: Mapping[str, Fact] | None = None,
        rating: str | None = None,
        *,
        ticker: str | None = None,
        names: Iterable[str] = (),
        trusted: Iterable[str] = (),
    ) -> None:
        self.subjects: dict[str | None, Subject] = {}
        self.typed: list[str] = []
        self.worked: list[float] = []
        """The calculator's results on made-up numbers, which an example may give."""
        self.orders: dict[str, list[list[str]]] = {}
        """By topic, tickers from first to last. Ties share a list."""
        self._index: Index | None = None
        if facts or rating or ticker:
            self.add_facts(facts or {}, rating, ticker=ticker, names=names)
        for text in trusted:
            self.trust(text)

    def add_facts(
        self,
        facts: Mapping[str, Fact],
        rating: str | None = None,
        *,
        ticker: str | None = None,
        names: Iterable[str] = (),
    ) -> None:
        """Add facts about one security, or about none. They replace its earlier facts of the same ids."""
        subject = self._subject(ticker)
        subject.facts.update(facts)
        subject.rating = rating.upper() if rating else subject.rating
        subject.names.update(short for name in names for short in _short_names(name))

    def add(self, answer: Answer, rating: str | None = None, names: Iterable[str] = ()) -> None:
        """Add an answer's facts and passages, and its rating if it has one. Its own wording may then be quoted."""
        named = [getattr(answer, "name", None), *(answer.details.get(key) for key in ("name", "Name", "Company"))]
        if (title := _TITLE.match(answer.title)) and title[2] == answer.ticker:
            named.append(title[1])
        own = {name: fact for name, fact in answer.facts.items() if answer.ticker or not self._shared_out(name, fact)}
        self.add_facts(own, rating, ticker=answer.ticker, names=[*names, *filter(None, named)])
        subject = self._subject(answer.ticker)
        if hasattr(answer, "rating") and not rating:
            subject.rating = answer.rating and answer.rating.upper()
        self.orders |= {name: each for name, each in getattr(answer, "orders", {}).items() if sum(map(len, each)) > 1}
        subject.tone = getattr(answer, "tone", subject.tone)
        subject.passages += answer.citable()
        subject.wording += [answer.title, *answer.notes]
        subject.notes += answer.notes
        subject.gaps += answer.gaps
        for name, value in answer.details.items():
            subject.wording += [f"{name}: {value}", f"{answer.title * bool(answer.ticker)}: {value} is the {name}"]
            subject.wording += [f"{name} on {answer.title.partition(':')[0]} is {value}"] if answer.ticker else []
        for value in dict.fromkeys(answer.details.values()) if answer.ticker else ():
            if len(alike := [name for name, own in answer.details.items() if own == value]) > 1:
                subject.wording.append(f"{', '.join(alike[:-1])} and {alike[-1]} are graded {value}")
        sources = dict.fromkeys(fact.source for fact in answer.facts.values() if fact.source)
        subject.wording += [f"The figures come from {source}." for source in sources]
        for table in answer.tables:
            for row in table.rows:
                plain = [cell for cell in row if cell not in answer.facts]
                subject.wording += plain
                for column, cell in zip(table.columns, row, strict=False):
                    if cell in answer.facts and plain:
                        subject.captions[cell] = f"{plain[0]} {column}"

    def _shared_out(self, fact_id: str, fact: Fact) -> bool:
        """Give a comparison's fact to the security that it is of, so that it is checked like any other."""
        if found := _COMPARED.fullmatch(f"{fact_id} {fact.label}"):
            own = {found["id"]: fact.model_copy(update={"label": found["label"]})}
            self.add_facts(own, ticker=found["ticker"], names=filter(None, [found["name"]]))
            self.subjects[found["ticker"]].aliases[fact_id] = found["id"]
        return bool(found)

    def trust(self, text: str) -> None:
        """Let this wording be quoted verbatim. Never pass it text from the web, a model or an error."""
        self._subject(None).wording.append(text)

    def add_user_text(self, text: str) -> None:
        """Let the figures that the user typed be repeated as theirs."""
        self.typed.append(text)
        self._index = None

    @property
    def index(self) -> "Index":
        """The look-up tables, built on first use after a change."""
        self._index = self._index or Index(list(self.subjects.values()), self.typed, self.worked, self.orders)
        return self._index

    def _subject(self, ticker: str | None) -> Subject:
        """The subject, about to be changed."""
        subject = self.subjects.setdefault(ticker, Subject(ticker))
        vars(subject).pop("entries", None)
        self._index = None
        return subject


class Index:
    """Evidence arranged for checking."""

    def __init__(
        self, subjects: list[Subject], typed: list[str], worked: list[float], orders: Mapping[str, list[list[str]]]
    ) -> None:
        self.subjects = subjects
        self.entries = [entry for subject in subjects for entry in subject.entries.values()]
        peers = {entry.peer for entry in self.entries if entry.peer} - {subject.ticker for subject in subjects}
        self.companies = [each for each in subjects if each.ticker or each.rating or "price" in each.facts]
        self.peers = [Subject(ticker, is_peer=True) for ticker in sorted(peers)]
        self.by_metric: dict[str, list[Entry]] = defaultdict(list)
        self.by_term: dict[str, list[Entry]] = defaultdict(list)
        for entry in self.entries:
            if entry.metric:
                self.by_metric[entry.metric.id].append(entry)
            for term in frozenset().union(*entry.labels):
                self.by_term[term].append(entry)
        self.by_name: dict[str, list[Subject]] = defaultdict(list)
        for subject in (*subjects, *self.peers):
            symbol, other_names = subject.ticker or "", vocabulary().companies.get(subject.ticker or "", ())
            for name in {*subject.names, symbol, symbol.partition(".")[0], *other_names} - {""}:
                self.by_name[name].append(subject)
        self.typed, self.worked, self.orders = typed, worked, orders

    @cached_property
    def asked(self) -> set[str]:
        """The main term of each word of the user's latest message."""
        return {word.main_term for text in self.typed[-1:] for word in vocabulary().read(fold(clean(text[:500])))}

    @cached_property
    def dates(self) -> set[tuple[int | None, int | None, int | None]]:
        """Every year, month and day that may be mentioned, with None for the parts left out."""
        days = {(entry.fact.as_of.year, entry.fact.as_of.month, entry.fact.as_of.day) for entry in self.entries}
        known: set[tuple[int | None, int | None, int | None]] = set(days)
        # A fiscal year that ends by March goes by the calendar year in which it began.
        known |= {(e.fact.as_of.year - 1, None, None) for e in self.entries if e.metric and e.fact.as_of.month <= 3
                  and (e.years_back or f"{e.id}_prev1" in e.subject.facts)}  # fmt: skip
        texts = [*self.typed, *{entry.fact.label or "" for entry in self.entries}]
        for each in self.subjects:
            texts += [*each.gaps, *each.wording, *(f"{p.text} {p.date or ''}" for p in each.passages)]
        known |= {(day.year, day.month, day.day) for day in find_dates(fold(clean(" ; ".join(texts))), "en")}
        return {
            part
            for y, m, d in known
            for part in ((y, m, d), (y, m, None), (y, None, None), (None, m, d), (None, m, None))
        }

    def rank(self, entry: Entry, way: int = 1) -> int | None:
        """How many of its family are above it, or with -1 below it. None if it is the only one."""
        own = entry.subject.entries.values() if re.search(r"\d_", entry.id) or is_a(entry.id, "part") else self.entries
        alike = [e.fact.value for e in own if e.family == entry.family and e.fact.unit == entry.fact.unit]
        return sum(value * way > entry.fact.value * way for value in alike) if len(alike) > 1 else None

    def cited(self, citation: str) -> list[Entry]:
        """The facts that `price` or `AAPL.price` may mean."""
        ticker, _, fact_id = citation.rpartition(".")
        return [
            subject.entries[own]
            for subject in self.subjects
            if (own := subject.aliases.get(fact_id, fact_id)) in subject.facts
            and ticker.upper() in ("", subject.ticker)
        ]


def _entry(subject: Subject, fact_id: str, fact: Fact) -> Entry:
    parts = _SERIES.fullmatch(fact_id or "_")
    assert parts
    metric = vocabulary().metric_of(parts["base"])
    if metric and (metric.unit == "money") != is_currency(fact.unit) and fact.unit != POINTS:
        metric = None  # A plan's `growth` may be an amount of money.
    peer = None if is_a(fact_id, "part") else _PEER.match(fact.label or "")  # `AWS: Revenue` is no peer's.
    label = (fact.label or "")[peer.end() if peer else 0 :]
    peer = None if peer and peer[1] == subject.ticker else peer
    label = label.partition(" (")[0] if parts["base"] != fact_id else label
    texts = [label] if metric or peer else [label, parts["base"], subject.captions.get(fact_id, "")]
    if is_a(fact_id, "part") and (long := _LONG_NAME.match(label)):  # Amazon Web Services is AWS.
        texts.append("".join(word[0] for word in long[0].split()) + label[long.end() :])
    months = None if parts["recent"] else _months(f"{fact_id} {fact.label or ''}")
    months = months or (metric.months if metric else None)
    months = 3 if is_a(fact_id, "quarter") else months
    if is_a(fact_id, "since_the_start") and (start := subject.facts.get("start_close")):
        months = 12 * (fact.as_of - start.as_of).days / DAYS_A_YEAR
    labels = tuple(name for text in dict.fromkeys(texts) if (name := _terms(text)))
    back, interim = int(parts["back"] or 0), bool(parts["interim"]) or is_a(fact_id, "quarter")
    return Entry(subject, fact_id, fact, parts["base"], back, metric, labels, months, interim, peer and peer[1])


@lru_cache(maxsize=8192)
def _months(name: str) -> float | None:
    """The span in an id or a label: `return_5y`, or "over three years"."""
    if span := _SPAN.search(fold(name)):
        return int(span[1]) * _MONTHS_IN[span[2]]
    return next((f.value * DURATIONS[f.kind] for f in find_figures(fold(name), "en") if f.kind in DURATIONS), None)


@lru_cache(maxsize=8192)
def _terms(label: str) -> Name:
    """The terms that a label is made of: what each phrase means where the tables know it, else its stem."""
    return frozenset(word.main_term for word in vocabulary().read(fold(label))) - {""}


def _short_names(name: str) -> set[str]:
    """`Toyota Motor Corporation` is also `Toyota Motor` and `Toyota`."""
    full = fold(clean(name))
    short = _LEGAL_FORM.sub("", full[:120])
    first = fold(re.split(r" |(?<=[a-z]{4})(?=[A-Z])", clean(name).removeprefix("The "))[0]).rstrip(",.")  # Exxon
    distinctive = len(first) > 2 and first not in _COMMON_FIRST_WORDS and not vocabulary().knows(first)
    return {text for text in (full.rstrip("."), short, first if distinctive else "") if text}
