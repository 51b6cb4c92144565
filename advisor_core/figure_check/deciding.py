"""Whether the facts bear out a claim, once it is known what the claim is said of."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from advisor_core.facts import FactSheet
from advisor_core.figure_check.circumstances import Timing
from advisor_core.figure_check.evidence import Entry, Subject
from advisor_core.figure_check.folding import Mark, ends_with, fold
from advisor_core.figure_check.mentions import ORDERS, Mention, companies_at, facts_of
from advisor_core.figure_check.naming import terms_of
from advisor_core.figure_check.reading import Reading, distance
from advisor_core.figure_check.vocabulary import Word, is_a, vocabulary
from advisor_core.units import COUNT, RATIO, UnitError

FLAT, NEAR = 0.02, 0.1
"""The largest relative change that is "flat", and gap that is "in line". Past `NEAR` nothing is "slightly" so."""
MUCH = 0.04
"""The least that is "far" or "sharply"."""
STREAK = 3
"""How many years "every year" must hold for, of those that are known."""

_SIGNS = dict.fromkeys(("up", "high", "above", "better", "good", "dear", "positive", "suffices"), 1)
_SIGNS |= dict.fromkeys(("down", "low", "below", "worse", "bad", "cheap", "loss", "lacks"), -1)
MOVES = frozenset({"up", "down", "better", "worse", "flat"})
JUDGEMENTS = frozenset({"better", "worse", "good", "bad"})
PAST = re.compile(r"\w+ed|fell|rose|grew|shrank|sank|slid|fallen|risen|grown|lost|\w+(?:ó|aron|ieron)")
_REACHED = re.compile(r"\b(?:to|from|al?|hasta|desde)(?: el| about| just| only)? $|[至到] ?$")
_REACHED_AFTER = re.compile(r" ?(?:に|へ|まで|으로|로|까지|から|에서)")
_Pairs = list[tuple[float, float]]


@dataclass(frozen=True)
class Judge:
    """Of one sentence, with the figures that it states."""

    reading: Reading
    figures: Sequence[Mention]

    def holds(self, word: Word, subject: Mention, right: Mention | None) -> bool | None:
        """Whether the claim is true of every fact that its subject may mean. None if code cannot tell."""
        reading, entries, times = self.reading, subject.entries, self.reading.times(word)
        if word.claims == {"flat"} and subject.key == "price" and not times and not PAST.fullmatch(reading.quote(word)):
            return self._is_high(word, Mention([word], "volatility"), -1)  # "The shares are steady."
        if word.terms & {"~stall", "~stagnant", "~flat"} and "growth" in subject.key and entries:
            return all(abs(each.fact.value) <= FLAT for each in entries)
        is_unsigned = word.claims <= {"loss", "positive"} and any(e.fact.unit in (RATIO, COUNT) for e in entries)
        if is_unsigned or (word.claims & JUDGEMENTS and subject.key == "implied_growth"):  # Good for whom?
            return None
        if subject.key == "price" and word.claims & MOVES and not (subject.stated or right):
            moved = [each for each in facts_of(reading, "period_return", word) if Timing(times).admits(each)]
            if moved:
                return self._is_borne_out(word, sign_of(word, subject), [(1 + each.fact.value, 1) for each in moved])
        if word.metrics & {"buy_score", "sell_score"}:  # "High enough for a BUY" names what it is compared with.
            pairs = _against(facts_of(reading, "profile_score", word), next(iter(word.metrics)))
            return all((own >= limit) == ("above" in word.claims) for own, limit in pairs) if pairs else None
        is_of_another_year = right and any(f"{e.id}_real" in e.subject.facts for e in (*entries, *right.entries))
        return None if is_of_another_year else self._compares(word, subject, right)

    def _compares(self, word: Word, subject: Mention, right: Mention | None) -> bool | None:
        reading, entries, stated = self.reading, subject.entries, subject.stated
        sign = sign_of(word, subject)
        is_compared = bool(word.claims & ORDERS or "than" in terms_of(reading.beside(word)))
        times = [period for period in reading.times(word) if period.kind != "now"]
        if word.claims & {"suffices", "lacks"} and not right:
            return self._suffices(word, subject, sign)
        if stated and stated.figure.kind == "factor":
            return sign == (1 if stated.figure.value > 1 else -1) or None
        is_its_size = stated and is_a(subject.key, "change") and not self._is_reached(stated.figure)
        if (
            is_its_size
            and sign
            and (word in subject.marks or is_a_gap(subject, word) or (word.claims & MOVES and not is_compared))
        ):
            return entries[0].fact.value * sign > (MUCH if "much" in terms_of(reading.beside(word)) else 0)
        is_a_series = stated and word.claims & MOVES and entries[0].in_year(1) in entries[0].subject.facts
        has_a_before = times or (is_a_series and not is_compared) or self.other_time(subject)
        rivals = [each for each in reading.index.companies if entries and each is not entries[0].subject]
        if not right and rivals and len(entries) == 1 and "comparative" in word.terms and not (times or is_compared):
            key = "pe_ratio" if subject.key == "price" and not stated else subject.key
            key = "revenue_growth" if key == "revenue" and "speed" in word.terms else key
            entries = facts_of(reading, key, word, [entries[0].subject])
            right = Mention([word], key, facts_of(reading, key, word, rivals))
        is_to_come = stated and not PAST.fullmatch(reading.quote(word)) and "we" not in terms_of(reading.beside(word))
        if right:
            pairs = [(a.fact.value, b.fact.value) for a in entries for b in right.entries if a.fact.unit == b.fact.unit]
        elif subject.key == "beta" and "~market" in terms_of(reading.beside(word)):
            pairs = [(each.fact.value, 1.0) for each in entries]
        elif "chance" in subject.key and "~even" in terms_of(reading.beside(word)):
            pairs = [(each.fact.value, 0.5) for each in entries]
        elif word.claims & {"loss", "positive"} and not (word.claims & MOVES and subject.key == "price"):
            pairs = _against(entries, "target_price", -1) if subject.key == "price" else _against(entries)
        elif word.claims & MOVES and not is_compared and is_a(subject.key, "worth"):
            pairs = _against(entries, "price") if "comparative" in word.terms or is_to_come else []
        elif has_a_before if is_compared or "comparative" in word.terms else word.claims & MOVES:
            pairs = [pair for entry in entries for pair in self._moves(entry, subject, word)]
        elif word.claims & ORDERS and (word.subjects or "priced" in word.terms) and subject.key == "price":
            pairs = _against(entries, "fair_value")
        else:
            return None if is_compared else self._is_high(word, subject, sign)
        return self._is_borne_out(word, sign, pairs)

    def _is_borne_out(self, word: Word, sign: int, pairs: _Pairs) -> bool | None:
        """Whether the first of each pair is on that side of the second, and by as much as is said."""
        gaps = [(new - old) / max(abs(old), 1e-9) for new, old in pairs]
        degree = terms_of((word, *degrees_of(self.reading, word)))
        least, most = (
            MUCH if "much" in degree else 0,
            NEAR if "slightly" in degree else float("inf"),
        )
        still = FLAT if "flat" in word.claims else NEAR
        return all(least < gap * sign <= most if sign else abs(gap) <= still for gap in gaps) if gaps else None

    def _is_reached(self, figure: Mark) -> bool:
        """Whether a rate is where a move ended, as in "growth fell to 6%", and not its size."""
        folded = self.reading.folded
        return bool(ends_with(_REACHED, folded, figure.start) or _REACHED_AFTER.match(folded, figure.end))

    def _suffices(self, word: Word, subject: Mention, sign: int) -> bool | None:
        """A stock's return is enough if it is a BUY, and a plan if its verdict is good."""
        found = [
            s.rating == "BUY" if s.rating else s.tone and s.tone == "good" for s in companies_at(self.reading, word)
        ]
        is_of_the_call = subject.key in ("price", "expected_return", "required_return", "volatility", "upside")
        if (
            None in found
            or not found
            or "success" in subject.key
            or (self.reading.index.companies and not is_of_the_call)
        ):
            return None
        return all(each == (sign > 0) for each in found)

    def other_time(self, subject: Mention) -> Entry | None:
        """The same figure at another time, where the sentence states both."""
        own = subject.entries[0] if subject.stated else None
        others = (m.entries[0] for m in self.figures if own and m.entries[0].fact.as_of != own.fact.as_of)
        return next((e for e in others if own and e.subject is own.subject and _series(e) == _series(own)), None)

    def _moves(self, entry: Entry, subject: Mention, word: Word) -> _Pairs:
        """The later and the earlier value of each change that is meant."""
        facts, value = entry.subject.facts, entry.fact.value
        if other := self.other_time(subject):
            return [(value, other.fact.value)[:: 1 if entry.fact.as_of > other.fact.as_of else -1]]  # type: ignore[list-item]
        if subject.stated and subject.stated.timing.compared and entry.series in facts and entry.years_back:
            return [(facts[entry.series].value, value)]
        years = 1.0
        for period in self.reading.times(word):
            if period.kind == "date" and period.year and (period.baseline or entry.key == "price"):
                years = entry.fact.as_of.year - period.year if entry.key != "price" else 0
            elif period.kind in ("span", "today") and not entry.interim:
                years = period.length / 12
        if entry.key in ("price", "return_1y", "market_cap"):
            spans = (f"return_{years:g}y", f"return_{years * 12:g}m", "return_ytd" if years < 0 else "")
            return [(1 + facts[span].value, 1.0) for span in spans if span in facts]
        if entry.interim:
            if entry.age and subject.stated and subject.stated.timing.compared:
                return [(entry.alike[0].value, value)]
            back = next((period.length for period in self.reading.times(word) if period.kind == "back"), 1)
            return [(value, fact.value) for fact in entry.alike if entry.years_before(fact) == -back]
        if years % 1 or years < 1:
            return []
        if "~twelv" in self.reading.terms and (latest := facts.get(f"{entry.id}_ttm")) and latest.value != value:
            return [(latest.value, value)]
        steps = range(STREAK if "always" in terms_of(self.reading.beside(word)) else 1)
        ids = [(entry.in_year(entry.years_back + n), entry.in_year(entry.years_back + n + int(years))) for n in steps]
        ids = (
            ids if entry.id == ids[0][0] else [(entry.id, entry.series)]
        )  # The latest twelve months, against the year.
        pairs = [(facts[new].value, facts[old].value) for new, old in ids if new in facts and old in facts]
        growth = facts.get(f"{entry.key}_growth") if years == 1 and not entry.years_back else None
        return pairs or ([(1 + growth.value, 1.0)] if growth else [])

    def _is_high(self, word: Word, subject: Mention, sign: int) -> bool | None:
        if re.fullmatch(r"(?:high|low)est|top|bottom|the best|the worst", fold(self.reading.quote(word))):
            rank = self.reading.index.rank(subject.entries[0], sign) if len(subject.entries) == 1 else None
            is_over_time = (
                self.reading.times(word) or "the " not in self.reading.folded[max(0, word.start - 4) : word.end]
            )
            return None if rank is None or is_over_time else not rank
        companies = [entry.subject for entry in subject.entries] or companies_at(self.reading, word)
        key = "revenue_growth" if subject.key == "revenue" and "speed" in word.terms else subject.key
        is_priced = any(isinstance(w, Word) and (w.metrics or "fair_value" in w.hints) for w in subject.marks)
        if key == "price" and not word.claims & {"dear", "cheap"} and (word.claims & JUDGEMENTS or not is_priced):
            return None  # "A good stock" is not a cheap one.
        found = [level(key, each) for each in companies if not any(e.years_back or e.peer for e in subject.entries)]
        return None if None in found or not (found and sign) else all(each in (0, sign) for each in found)


def _series(entry: Entry) -> str:
    return re.sub("^(?:start|end)_", "", entry.series).replace("value_now", "amount")


def _against(entries: Sequence[Entry], other: str = "", way: int = 1) -> _Pairs:
    """Each fact with another of its company's, or with zero."""
    pairs = [
        (e.fact.value, e.subject.facts[other].value if other else 0) for e in entries if other in ("", *e.subject.facts)
    ]
    return pairs if way > 0 else [(second, first) for first, second in pairs]


def is_a_gap(subject: Mention, word: Word) -> bool:
    """Whether a figure says how far one thing is from another, and the word after it which way: "5% above"."""
    return bool(subject.stated and is_a(subject.key, "gap")) and 0 <= word.start - subject.marks[0].end < 2


def degrees_of(reading: Reading, claim: Word) -> list[Word]:
    """The words next to a claim that say by how much."""
    near = (word for word in reading.beside(claim) if distance(word, claim) <= (2 if reading.text.isascii() else 6))
    return [word for word in near if word.terms & {"much", "slightly"}]


def worth(key: str) -> int:
    """1 if more of a figure is better, and -1 if less is."""
    return -1 if key in vocabulary().burdens else 1


def sign_of(word: Word, subject: Mention) -> int:
    """1 if the word says that there is more of its subject, and -1 if less."""
    sign = next((_SIGNS[claim] for claim in sorted(word.claims) if claim in _SIGNS), 0)
    return sign * worth(subject.key) if word.claims & JUDGEMENTS else sign


def level(key: str, company: Subject) -> int | None:
    """1 if the figure is high, and -1 if it is low."""
    sheet = FactSheet({re.sub("_(?:ttm|mrq)$", "", name): fact for name, fact in company.facts.items()} | company.facts)
    if key in sheet.facts and f"{key}_strong" in sheet.facts:  # A tool's own grades come first.
        low, high = sorted(sheet.facts[f"{key}_{grade}"].value for grade in ("strong", "weak"))
        return (sheet.facts[key].value >= high) - (sheet.facts[key].value <= low) or None
    for test in vocabulary().levels.get(key, ()):
        with suppress(UnitError):
            if (result := sheet.compute(test, "fraction")) is not None:
                return 1 if result else -1
    return None
