"""What a sentence says of a figure in words: that it rose, is high, is above another, or is nil. Code decides each."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from advisor_core.facts import FactSheet
from advisor_core.figure_check.evidence import Entry, Subject
from advisor_core.figure_check.figures import Figure
from advisor_core.figure_check.folding import Mark, any_of, ends_with, fold
from advisor_core.figure_check.matching import THRESHOLDS, Stated, match_figures
from advisor_core.figure_check.mentions import ORDERS, Mention, companies_at, facts_of, fullest, mentions_in
from advisor_core.figure_check.naming import terms_of
from advisor_core.figure_check.reading import PHRASE, Reading, distance, inside
from advisor_core.figure_check.vocabulary import Word, vocabulary
from advisor_core.units import COUNT, RATIO, UnitError

FLAT, NEAR = 0.02, 0.1
"""The largest relative change that is "flat", and gap that is "in line". Past `NEAR` nothing is "slightly" so."""
MUCH = 0.04
"""The least that is "far" or "sharply"."""
STREAK = 3
"""How many years "every year" must hold for, of those that are known."""

_SIGNS = dict.fromkeys(("up", "high", "above", "better", "good", "dear", "positive", "suffices"), 1)
_SIGNS |= dict.fromkeys(("down", "low", "below", "worse", "bad", "cheap", "loss", "lacks"), -1)
RATINGS = frozenset({"BUY", "HOLD", "SELL"})
MOVES = frozenset({"up", "down", "better", "worse", "flat"})
_JUDGEMENTS = frozenset({"better", "worse", "good", "bad"})
_A_CHANGE = re.compile(r"growth|return_\d|expected_return|change|cagr|upside|gap|drawdown|surprise")
_A_VALUE = re.compile(r"target|_value$")
_A_FORECAST = re.compile(r"chance|target|expected_return|upside")
_A_PART = re.compile(r"(?:product|segment|region)_revenue_\w+_share")
_PAST = re.compile(r"\w+ed|fell|rose|grew|shrank|sank|slid|fallen|risen|grown|lost|\w+(?:ó|aron|ieron)")
_REACHED = re.compile(r"\b(?:to|from|al?|hasta|desde)(?: el| about| just| only)? $|[至到] ?$")
_REACHED_AFTER = re.compile(r" ?(?:に|へ|まで|으로|로|까지|から|에서)")
_PASSIVE = re.compile(r"e[dn] by (?!\d|\{|about|far|a )")
_THAT = re.compile(r"(?:that|this|which) (?:is|was|sits) ")
_IS = re.compile(r" (?:is|are)\b")
_OWNS = re.compile(r" ?| (?:in|of|en|de|del) (?:the |its |l[ao]s? |el )?|[的い은운한] ?")
_Pairs = list[tuple[float, float]]


class Claims:
    """The claims of one sentence. Each is true, false, or open, and an open one needs a source."""

    def __init__(self, reading: Reading, figures: Sequence[Stated]) -> None:
        self.reading = reading
        self.mentions = mentions_in(reading, figures)
        self.figures = [mention for mention in self.mentions if mention.stated]
        self.true: list[Word] = []
        self.false: list[tuple[Word, Mention]] = []
        self.open: list[Word] = []
        self._used: set[Mark] = set()
        """The denials and the names that some claim has taken up."""
        naming = {mark for mention in self.mentions if mention.entries for mark in mention.marks}
        self.foreign = [word for word in reading.words if word.foreign and word not in naming]
        """The words that only a source can vouch for."""
        self.worked: list[Mark] = [each.figure for each in figures if each.problem and self._is_a_multiple(each.figure)]
        """The figures that are no fact of their name, and that code has borne out: a multiple, or a part's share."""
        for word in reading.words:
            if "foremost" in word.terms:
                self._decide_rank(word)
            elif "between" in word.claims:
                self._decide_between(word)
            elif word.claims and not self._only_names(word) and not self._is_supposed(word):
                self._decide(word)
        for mention in self.mentions:
            self._decide_presence(mention)

    def idle(self) -> list[Word]:
        """The denials, and the names of figures, that no claim has taken up: "and so is the fair value"."""
        reading = self.reading
        if reading.terms & {"aside", "speaker", *RATINGS} or reading.text.endswith(("?", ":")):
            return []
        denials = [w for w in reading.words if "not" in w.terms and w.terms.isdisjoint({"~instead", "payoff"})]
        stated = {term for m in self.figures for name in m.entries[0].names for term in name}
        named = [w for m in self.mentions for w in m.marks if m.entries and isinstance(w, Word) and not m.stated]
        named = [w for w in named if w.metrics and not w.terms & stated and not reading.terms & {"if", "may"}]
        return [word for word in (*denials, *named) if word not in self._used]

    def _decide_between(self, word: Word) -> None:
        known = sorted((m for m in self.mentions if len(m.entries) == 1), key=lambda m: m.gap_to(word))
        sides = [[m for m in known if (m.start > word.start) == late][: 1 + late] for late in (False, True)]
        facts = [m.entries[0].fact for side in sides for m in side]
        self._used.update(mark for side in sides for m in side for mark in m.marks)
        holds = len(facts) == 3 and len({each.unit for each in facts}) == 1 and not self.reading.governed(word, "not")
        (self.true if holds and sorted(f.value for f in facts)[1] == facts[0].value else self.open).append(word)

    def _is_a_multiple(self, figure: Figure) -> bool:
        """Of what stands before it and what follows: "the price is twice the fair value"."""
        known = sorted((m for m in self.mentions if len(m.entries) == 1), key=lambda m: m.gap_to(figure))
        sides = [next((m.entries[0].fact for m in known if (m.start > figure.start) == late), None) for late in (0, 1)]
        left, right = sides
        if not (
            left
            and right
            and (figure.kind == "times" or figure.spelled)
            and left.unit == right.unit
            and right.value > 0
        ):
            return False
        ratio = left.value / right.value
        return ratio > 0 and figure.rounds_from(ratio) and not self.reading.governed(figure, "not")

    def _decide_rank(self, word: Word) -> None:
        """Of "its largest product", by the share of revenue of the first part that is named."""
        reading = self.reading
        parts = [e for c in companies_at(reading, word) for e in c.entries.values() if _A_PART.fullmatch(e.id)]
        names = {e: fold((e.fact.label or e.id).partition(":")[0]) for e in parts}
        named = [(at.start(), -at.end(), e) for e in parts if (at := re.search(any_of([names[e]]), reading.folded))]
        if not named or any(each.metrics - {"revenue"} for each in reading.beside(word)):
            return
        start, end, _ = min(named, key=lambda each: each[:2])
        meant = [entry for *place, entry in named if place == [start, end]]
        least = 0.5 if "~most" in word.terms else 0
        if any(least < e.fact.value >= max(p.fact.value for p in parts if p.id[:6] == e.id[:6]) for e in meant):
            self.true.append(word)
            self._used.update(reading.beside(word))
            dated = [e for e in meant if all(p.kind == "date" and p.covers(e.fact.as_of) for p in reading.periods)]
            self.worked += [f for f in reading.figures[:1] for e in dated if f.rounds_from(e.fact.value)]
            self.foreign = [each for each in self.foreign if each != word and not start <= each.start < -end]
        else:
            self.false.append((word, Mention([word], meant[0].key, meant)))

    def _is_supposed(self, word: Word) -> bool:
        """Whether it stands under an "if", is a move that "could" come, or leads up to a change of rating."""
        reading = self.reading
        limits = [reading.clause(m.marks[0], PHRASE) for m in self.figures if m.key in THRESHOLDS]
        is_to_come = word.claims & (MOVES | ORDERS) and not _PAST.fullmatch(reading.quote(word))
        might = (is_to_come or "would" in reading.terms) and reading.governed(word, "may", PHRASE)
        is_rated = reading.terms & RATINGS and reading.clause(word, PHRASE) in limits
        return bool(might or is_rated or reading.governed(word, "if", PHRASE) or reading.is_asked(word))

    def _only_names(self, word: Word) -> bool:
        """As "high" does the 52-week high. In "revenue rose 6%", "rose" also gives the sign, and is decided."""
        named = [m for m in self.mentions if word in m.marks and m.name & word.terms and not word.metrics]
        signs = (m.stated and _A_CHANGE.search(m.key) and word.claims & {"up", "down", "above", "below"} for m in named)
        return not word.subjects and not all(signs)

    def _subjects(self, word: Word) -> list[Mention]:
        """What a claim is said of: the thing that it stands before, else the nearest, with those listed beside that."""
        reading, clause = self.reading, self.reading.clause(word)
        here = [m for m in self.mentions if any(clause.start <= each.start < clause.end for each in m.marks)]
        before = [m for m in here if any(clause.start <= each.start <= word.start for each in m.marks)]
        owned = [
            mention
            for mention in here
            for each in mention.marks
            if each.start > word.start and isinstance(each, Word) and _OWNS.fullmatch(reading.between(word, each))
        ]
        is_new = inside(reading.companies, clause.start, word.start)
        earlier = [m for m in self.mentions if m.start < clause.start and m.key != "abstract" and not is_new]
        opening = sorted(earlier, key=lambda m: m.start)[:1] if word.claims & MOVES else []
        stated = [m for m in self.figures if _A_CHANGE.search(m.key) and m in earlier + here]
        itself = [m for m in here if word in m.marks]
        if word.claims & {"loss", "positive"}:  # 黒字 is of net income only if no other figure is named.
            itself = [m for m in before if m not in itself and m.key != "price" and m.entries][-1:] or itself
        found = itself or owned or before or here or (opening and stated) or earlier
        if not found:  # "It rose" is said of the shares, but "the rating is positive" of nothing that code knows.
            key = "business" if word.claims & _JUDGEMENTS else "price"
            key = "revenue" if word.terms & {"growing", "speed"} else key
            nouns = [w for w in inside(reading.words, clause.start, word.start) if _IS.match(reading.folded, w.end)]
            key = "" if any("company" not in each.terms and not each.hints for each in nouns) else key
            return [Mention([word], key, facts_of(reading, key, word))]
        subjects = [min(found, key=lambda mention: mention.gap_to(word))]
        for other in sorted(self.mentions, key=lambda mention: mention.gap_to(word)):
            is_bare = not other.stated and not any(each.claims for each in reading.beside(other.marks[0]))
            pairs = [(a, b) for a in other.marks for each in subjects for b in each.marks if distance(a, b)]
            if is_bare and any(reading.listed(a, b) or reading.listed(b, a) for a, b in pairs):
                subjects.append(other)
        return subjects

    def _decide(self, word: Word) -> None:
        reading, clause = self.reading, self.reading.beside(word)
        denials = [each for each in reading.governed(word, "not") if each != word]
        self._used.update(denials)
        subjects, right = self._subjects(word), None
        than = next((w for w in clause if "than" in w.terms and (w.start > word.start or w.terms & {"fronted"})), None)
        if word.claims & ORDERS or (than and word.claims & {"high", "low", "dear", "cheap", "good", "bad"}):
            subjects, right = self._sides(word, than if than and not word.claims & ORDERS else word, subjects)
            if right and _PASSIVE.match(reading.folded, word.end - 2):
                subjects, right = [right], subjects[0]
        elif "comparative" in word.terms and subjects[0].stated and not self._other_time(subjects[0]):
            right = self._just_said(subjects[0])  # "Its forward P/E is lower, at 28×."
        # "Sales in China fell" is not about the company's sales, and code cannot decide what is yet to come.
        is_ours = not any(each in self.foreign for each in clause) and not reading.governed(word, "will")
        # Nor what has ever been, or is denied twice over.
        is_ours &= not any("~never" in w.terms for w in denials) and sum("~nor" not in w.terms for w in denials) < 2
        if "growing" in word.terms and any("speed" in each.terms for each in clause):
            return  # "Growing faster" is one claim.
        self._used.update(mark for each in (*subjects, right) if each for mark in each.marks)
        several = [each for each in reading.words if right and each.terms & {"~both", "~neither", "~either"}]
        if right and several and several[0].start > word.start:  # "Above both the price and the target."
            later = [each for each in self.mentions if each.start > word.start]
            self._used.update(mark for each in later for mark in each.marks)
            several, right = [], replace(right, entries=[entry for each in later for entry in each.entries])
        is_a_pace = right and "speed" in word.terms and not _A_CHANGE.search(right.key)
        for subject in subjects:
            holds = self._holds(word, subject, right) if is_ours or subject.stated else None
            holds = None if several or is_a_pace else holds
            if holds is None:
                self.open += [word, *(each for each in subject.marks if isinstance(each, Word) and not subject.stated)]
            elif holds != bool(denials):
                self.true.append(word)
            else:
                self.false.append((word, subject))

    def _sides(self, word: Word, pivot: Word, subjects: list[Mention]) -> tuple[list[Mention], Mention | None]:
        """What is compared, and with what. Japanese and Korean name both before the verb."""
        reading, clause = self.reading, self.reading.clause(pivot)
        ordered = sorted((m for m in self.mentions if m.key != "abstract"), key=lambda m: m.gap_to(pivot))
        before = [m for m in ordered if m.start < pivot.start]
        after = [m for m in ordered if m not in before and m.gap_to(pivot) <= clause.end - pivot.end]
        start, end = (
            (max(clause.start, pivot.start - 14), pivot.start) if reading.is_verb_last else (pivot.end, clause.end)
        )
        other, words = inside(reading.companies, start, end)[-1:], inside(reading.words, start, end)
        is_peers = bool(other) or "peer" in terms_of(words)
        if reading.is_verb_last and not is_peers:
            before, after = before[1:] or after, before[:1]
        after = [m for m in after if not (m.stated and word in m.marks and _A_CHANGE.search(m.key))] or after
        if after and _THAT.match(reading.folded) and not before and (meant := self._just_said(after[0])):
            return [meant], after[0]
        units = {each.fact.unit for mention in after[:1] for each in mention.entries}
        fitting = [m for m in before if any(each.fact.unit in units for each in m.entries)]
        left = subjects[0] if subjects[0] in fitting or (word in subjects[0].marks and subjects[0].stated) else None
        left = left or next(iter((fitting if after and after[0].stated else ()) or before or subjects))
        key = "revenue_growth" if left.key in ("revenue", "price") and "speed" in word.terms else left.key
        key = "pe_ratio" if key == "price" and is_peers else key  # One share is dearer than another by its P/E.
        if key != left.key:
            left = Mention(left.marks, key, facts_of(reading, key, left.marks[0]), frozenset({key}))
        if after and after[0].stated and after[0] is not left:
            return [left], after[0]
        if other:
            mine = [entry for entry in left.entries if entry.subject not in other[0].subjects]
            return [Mention(left.marks, key, mine)], Mention(
                other, key, facts_of(reading, key, word, other[0].subjects)
            )
        given = left.name | {"growth" if "growth" in key else key}
        rights = (*after[:1], fullest(reading, [each for each in words if each != word], given))
        units = {each.fact.unit for each in left.entries}
        return [left], next(
            (m for m in rights if m and m.key != key and {e.fact.unit for e in m.entries} & units), None
        )

    def _holds(self, word: Word, subject: Mention, right: Mention | None) -> bool | None:
        """Whether the claim is true of every fact that its subject may mean. None if code cannot tell."""
        reading, entries, times = self.reading, subject.entries, self.reading.times(word)
        if (
            word.claims == {"flat"}
            and subject.key == "price"
            and not times
            and not _PAST.fullmatch(reading.quote(word))
        ):
            return self._is_high(word, Mention([word], "volatility"), -1)  # "The shares are steady."
        if word.terms & {"~stall", "~stagnant"} and "growth" in subject.key and entries:
            return all(each.fact.value <= FLAT for each in entries)
        if word.claims <= {"loss", "positive"} and any(each.fact.unit in (RATIO, COUNT) for each in entries):
            return None
        if word.metrics & {"buy_score", "sell_score"}:  # "High enough for a BUY" names what it is compared with.
            pairs = _against(facts_of(reading, "profile_score", word), next(iter(word.metrics)))
            return all((own >= limit) == ("above" in word.claims) for own, limit in pairs) if pairs else None
        return self._compares(word, subject, right)

    def _compares(self, word: Word, subject: Mention, right: Mention | None) -> bool | None:
        reading, entries, stated = self.reading, subject.entries, subject.stated
        sign = next((_SIGNS[claim] for claim in sorted(word.claims) if claim in _SIGNS), 0)
        sign *= -1 if word.claims & _JUDGEMENTS and subject.key in vocabulary().burdens else 1
        is_compared = bool(word.claims & ORDERS or "than" in terms_of(reading.beside(word)))
        times = [period for period in reading.times(word) if period.kind != "now"]
        if word.claims & {"suffices", "lacks"} and not right:
            return self._suffices(word, subject, sign)
        if stated and stated.figure.kind == "factor":
            return sign == (1 if stated.figure.value > 1 else -1) or None
        is_its_size = stated and _A_CHANGE.search(subject.key) and not self._is_reached(stated.figure)
        if is_its_size and sign and (word in subject.marks or (word.claims & MOVES and not is_compared)):
            return entries[0].fact.value * sign > (MUCH if "much" in terms_of(reading.beside(word)) else 0)
        is_a_series = stated and word.claims & MOVES and entries[0].in_year(1) in entries[0].subject.facts
        has_a_before = times or (is_a_series and not is_compared) or self._other_time(subject)
        rivals = [each for each in reading.index.companies if entries and each is not entries[0].subject]
        if not right and rivals and len(entries) == 1 and "comparative" in word.terms and not (times or is_compared):
            key = "pe_ratio" if subject.key == "price" and not stated else subject.key
            key = "revenue_growth" if key == "revenue" and "speed" in word.terms else key
            entries = facts_of(reading, key, word, [entries[0].subject])
            right = Mention([word], key, facts_of(reading, key, word, rivals))
        if right:
            pairs = [(a.fact.value, b.fact.value) for a in entries for b in right.entries if a.fact.unit == b.fact.unit]
        elif subject.key == "beta" and "~market" in terms_of(reading.beside(word)):
            pairs = [(each.fact.value, 1.0) for each in entries]
        elif "chance" in subject.key and "~even" in terms_of(reading.beside(word)):
            pairs = [(each.fact.value, 0.5) for each in entries]
        elif word.claims & {"loss", "positive"} and not (word.claims & MOVES and subject.key == "price"):
            pairs = _against(entries, "target_price", -1) if subject.key == "price" else _against(entries)
        elif word.claims & MOVES and not is_compared and _A_VALUE.search(subject.key):
            pairs = _against(entries, "price") if stated or "comparative" in word.terms else []
        elif has_a_before if is_compared or "comparative" in word.terms else word.claims & MOVES:
            pairs = [pair for entry in entries for pair in self._moves(entry, subject, word)]
        elif word.claims & ORDERS and (word.subjects or "priced" in word.terms) and subject.key == "price":
            pairs = _against(entries, "fair_value")
        else:
            return None if is_compared else self._is_high(word, subject, sign)
        gaps = [(new - old) / max(abs(old), 1e-9) for new, old in pairs]
        degree = terms_of(w for w in reading.beside(word) if distance(w, word) <= (2 if reading.text.isascii() else 6))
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
        if None in found or not found or (self.reading.index.companies and not is_of_the_call):
            return None
        return all(each == (sign > 0) for each in found)

    def _just_said(self, like: Mention) -> Mention | None:
        """The one figure of the same unit in the sentence before."""
        said = [each for each in match_figures(self.reading.previous) if each.entries] if self.reading.previous else []
        said = [each for each in said if each.entries[0].fact.unit in (e.fact.unit for e in like.entries)]
        return Mention(like.marks, said[0].entries[0].key, said[0].entries[:1]) if len(said) == 1 else None

    def _other_time(self, subject: Mention) -> Entry | None:
        """The same figure at another time, where the sentence states both."""
        own = subject.entries[0] if subject.stated else None
        others = (m.entries[0] for m in self.figures if own and m.entries[0].fact.as_of != own.fact.as_of)
        return next((e for e in others if own and e.subject is own.subject and _series(e) == _series(own)), None)

    def _moves(self, entry: Entry, subject: Mention, word: Word) -> _Pairs:
        """The later and the earlier value of each change that is meant."""
        facts, value = entry.subject.facts, entry.fact.value
        if other := self._other_time(subject):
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
            then = [fact for name, fact in facts.items() if name.startswith(entry.id.rpartition("_")[0])]
            return [(value, fact.value) for fact in then if 350 < (entry.fact.as_of - fact.as_of).days < 380]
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
        if re.fullmatch(r"(?:high|low)est|top|bottom", fold(self.reading.quote(word))):
            return None  # Of how many?
        companies = [entry.subject for entry in subject.entries] or companies_at(self.reading, word)
        key = "revenue_growth" if subject.key == "revenue" and "speed" in word.terms else subject.key
        is_priced = any(isinstance(w, Word) and (w.metrics or "fair_value" in w.hints) for w in subject.marks)
        if key == "price" and not word.claims & {"dear", "cheap"} and (word.claims & _JUDGEMENTS or not is_priced):
            return None  # "A good stock" is not a cheap one.
        found = [_level(key, each) for each in companies if not any(e.years_back or e.peer for e in subject.entries)]
        return None if None in found or not (found and sign) else all(each in (0, sign) for each in found)

    def _decide_presence(self, mention: Mention) -> None:
        """Of "it has no debt" and "it pays a dividend". Any other denial of a figure needs a source."""
        reading, words = self.reading, [each for each in mention.marks if isinstance(each, Word)]
        if not words or mention.key == "abstract" or reading.governed(words[0], "if", PHRASE):
            return
        clause = reading.beside(words[0])
        is_sure = "sure" in terms_of(clause) or (
            "chance" in mention.key and not mention.stated and "will" in terms_of(clause)
        )
        if is_sure and _A_FORECAST.match(mention.key) and "not" not in terms_of(clause):
            self.false.append((words[0], mention))  # Our odds are never that sure.
        is_ours = terms_of(clause) & {*RATINGS, "we"} and "pays" not in terms_of(clause)
        if is_ours or "aside" in reading.terms:
            return
        entries = mention.entries
        if mention.key.startswith("dividend"):
            entries = entries or facts_of(reading, "dividend_yield", words[0])
        denials = [word for word in clause if "not" in word.terms and word not in self._used and not word.claims]
        is_bare = not mention.stated and not any(word.claims or word in self.foreign for word in clause)
        if mention.key not in vocabulary().optional or not (denials or (is_bare and "pays" in terms_of(clause))):
            return
        self._used.update(denials, words)
        if not entries or any(word in self.foreign for word in clause):
            self.open += [*words, *denials]
        elif all((entry.fact.value > 0) != bool(denials) for entry in entries):
            self.true.append(words[0])
        else:
            self.false.append(((denials or words)[0], mention))


def _series(entry: Entry) -> str:
    return re.sub("^(?:start|end)_", "", entry.series)


def _against(entries: Sequence[Entry], other: str = "", way: int = 1) -> _Pairs:
    """Each fact with another of its company's, or with zero."""
    pairs = [
        (e.fact.value, e.subject.facts[other].value if other else 0) for e in entries if other in ("", *e.subject.facts)
    ]
    return pairs if way > 0 else [(second, first) for first, second in pairs]


def _level(key: str, company: Subject) -> int | None:
    """1 if the figure is high, and -1 if it is low."""
    sheet = FactSheet({re.sub("_(?:ttm|mrq)$", "", name): fact for name, fact in company.facts.items()} | company.facts)
    for test in vocabulary().levels.get(key, ()):
        with suppress(UnitError):
            if (result := sheet.compute(test, "fraction")) is not None:
                return 1 if result else -1
    return None
