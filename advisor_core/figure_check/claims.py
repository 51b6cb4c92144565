"""What a sentence says of a figure in words: that it rose, is high, is above another, or is nil. Code decides each."""

import re
from collections.abc import Sequence
from dataclasses import replace

from advisor_core.facts import Fact
from advisor_core.figure_check.deciding import MOVES, PAST, Judge, level, sign_of, worth
from advisor_core.figure_check.figures import Figure
from advisor_core.figure_check.folding import Mark, any_of, ends_with, fold
from advisor_core.figure_check.matching import THRESHOLDS, Stated
from advisor_core.figure_check.mentions import ORDERS, Mention, companies_at, facts_of, mentions_in
from advisor_core.figure_check.naming import terms_of
from advisor_core.figure_check.orders import keeps_the_order
from advisor_core.figure_check.reading import PHRASE, STATEMENT, Reading
from advisor_core.figure_check.subjects import just_said, rivals_of, sides_of, subjects_of
from advisor_core.figure_check.vocabulary import Word, is_a, vocabulary

RATINGS = frozenset({"BUY", "HOLD", "SELL"})
_IS_SO = re.compile(r"\b(?:is|are|was|has|have|trades|sits|stands|esta|cotiza) (?:\w+ ){0,2}$")
_BEFORE_A_NOUN = re.compile(r"\b(?:the|an?|your|in|el|la|una?|tus?) (?:[a-z]+ )??$")
_WOULD_HAVE = re.compile("would have (?!to )")
_PASSIVE = re.compile(r"e[dn] by (?!\d|\{|about|far|a )")


class Claims:
    """The claims of one sentence. Each is true, false, or open, and an open one needs a source."""

    def __init__(self, reading: Reading, figures: Sequence[Stated]) -> None:
        self.reading = reading
        self.mentions = mentions_in(reading, figures)
        self.figures = [mention for mention in self.mentions if mention.stated]
        self.true: list[Word] = []
        self.false: list[tuple[Word, Mention]] = []
        self.open: list[Word] = []
        self.used: set[Mark] = set()
        """The denials and the names that a claim, or a figure of the user's, has taken up."""
        typed = (each.naming.own for each in figures if not (each.entries or each.problem))
        self.used.update(word for own in typed for word in own if word.metrics or word.hints)
        self.supposed: dict[Word, int] = {}
        """The claims under an "if" or a "would", each with its leaning."""
        self.leanings: set[int] = set()
        """1 for a true claim in a company's favour, and -1 for one against it."""
        naming = {mark for mention in self.mentions if mention.entries for mark in mention.marks}
        self.used.update(echoed := [word for word in reading.words if self._echoes(word)])
        self.foreign = [word for word in reading.words if word.foreign and word not in naming and word not in echoed]
        """The words that only a source can vouch for."""
        self.worked: list[Mark] = [each.figure for each in figures if each.problem and self._is_a_multiple(each.figure)]
        """The figures that are no fact of their name, and that code has borne out: a multiple, or a part's share."""
        for word in reading.words:
            if "foremost" in word.terms:
                self._decide_rank(word)
            elif "order" in word.claims:
                (self.true if keeps_the_order(reading, word) else self.open).append(word)
            elif "between" in word.claims:
                self._decide_between(word)
            elif word.claims and self._is_supposed(word):
                self._suppose(word)
            elif word.claims and not self._only_names(word):
                self._decide(word)
        for mention in self.mentions:
            self._decide_presence(mention)

    @property
    def spoken_of(self) -> list[Mention]:
        """The mentions that have a figure, or that a claim has taken up."""
        return [each for each in self.mentions if each.stated or not self.used.isdisjoint(each.marks)]

    def level(self, mention: Mention) -> int:
        """1 if its figure counts as high, -1 if low, and 0 if code has no view."""
        return next((level(mention.key, e.subject) or 0 for e in mention.entries if not (e.years_back or e.peer)), 0)

    def names_the_runners_up(self) -> bool:
        """Whether the shares of a whole that it gives are in order, with none left out from the second on."""
        shares = [m.entries[0] for m in self.figures if m.key.endswith(("_share", "_weight"))]
        ranks = [self.reading.index.rank(each) for each in shares]
        return bool(ranks) and ranks[ranks[0] == 0 :] == [*range(1, len(ranks) + bool(ranks[0]))]

    def _echoes(self, word: Word) -> bool:
        """Whether it is the user's own name for a figure of theirs, as "card" may be for a debt."""
        reading = self.reading
        if (
            word.main_term not in reading.index.asked
            or word.qualifier
            or word.terms & {"dire", "weighty", "well_known"}
        ):
            return False
        statement = reading.clause(word, STATEMENT)
        is_a_noun = bool(ends_with(_BEFORE_A_NOUN, reading.folded, word.start))
        return is_a_noun and any(
            m.entries[0].is_personal for m in self.figures if statement.start <= m.start < statement.end
        )

    def _around(self, mark: Mark, after: int = 1) -> list[Fact]:
        """The one fact that is meant before a mark, and those after it, if all are known and of one unit."""
        known = sorted((m for m in self.mentions if len(m.entries) == 1), key=lambda m: m.gap_to(mark))
        meant = [m for m in known if m.start < mark.start][:1] + [m for m in known if m.start > mark.start][:after]
        facts = [m.entries[0].fact for m in meant]
        if len(meant) <= after or len({each.unit for each in facts}) > 1 or self.reading.governed(mark, "not"):
            return []
        self.used.update(each for m in meant for each in m.marks)
        return facts

    def _decide_between(self, word: Word) -> None:
        values = [each.value for each in self._around(word, 2)]
        holds = values and sorted(values)[1] == values[0]
        if "profile_score" in self.reading.terms and self.reading.terms & {"BUY", "buy_score"}:  # It means HOLD.
            holds = all(each.rating == "HOLD" for each in companies_at(self.reading, word))
            self.used.update(each for each in self.reading.words if any("score" in key for key in each.metrics))
        (self.true if holds else self.open).append(word)

    def _is_a_multiple(self, figure: Figure) -> bool:
        """Of one figure at two times, or of what stands before it and what follows: "twice the fair value"."""
        judge, clause = Judge(self.reading, self.figures), self.reading.clause(figure)
        for each in self.figures if figure.kind == "factor" else ():
            is_meant = any(clause.start <= mark.start < clause.end for mark in each.marks)
            if is_meant and (then := judge.other_time(each)) and then.fact.as_of < each.entries[0].fact.as_of:
                return then.fact.value > 0 and figure.rounds_from(each.entries[0].fact.value / then.fact.value)
        values = [each.value for each in self._around(figure)] if figure.kind == "times" or figure.spelled else []
        return bool(values) and min(values) > 0 and figure.rounds_from(values[0] / values[1])

    def _decide_rank(self, word: Word) -> None:
        """Of "its largest product", by the share of revenue, or the growth, of the first part that is named."""
        reading = self.reading
        measure = "_growth" if word.terms & {"~fastest"} else "_share"
        parts = [e for c in companies_at(reading, word) for e in c.entries.values() if e.id.endswith(measure)]
        parts = [each for each in parts if is_a(each.id, "part")]
        names = {e: fold((e.fact.label or e.id).partition(":")[0]) for e in parts}
        named = [(at.start(), -at.end(), e) for e in parts if (at := re.search(any_of([names[e]]), reading.folded))]
        if not named or any(each.metrics - {"revenue"} for each in reading.beside(word)):
            return
        start, end, _ = min(named, key=lambda each: each[:2])
        meant = [entry for *place, entry in named if place == [start, end]]
        meant = [each for each in meant if each.id.startswith("segment") or "~seg" not in word.terms]
        if not meant:
            return
        least = 0.5 if "~most" in word.terms else 0
        if any(each.fact.value > least and not reading.index.rank(each) for each in meant):
            self.true.append(word)
            self.used.update((Mark(start, -end), *(each for each in reading.words if "revenue" in each.metrics)))
            dated = [e for e in meant if all(p.kind == "date" and p.covers(e.fact.as_of) for p in reading.periods)]
            self.worked += [f for f in reading.figures[:1] for e in dated if f.rounds_from(e.fact.value)]
            self.foreign = [each for each in self.foreign if each != word and not start <= each.start < -end]
        else:
            self.false.append((word, Mention([word], meant[0].key, meant)))

    def _is_supposed(self, word: Word) -> bool:
        """Whether it stands under an "if", is a move that "could" come, or leads up to a change of rating."""
        reading = self.reading
        limits = [reading.clause(m.marks[0], PHRASE) for m in self.figures if m.key in THRESHOLDS]
        is_to_come = word.claims & MOVES and not (reading.index.companies or PAST.fullmatch(reading.quote(word)))
        if _WOULD_HAVE.search(reading.folded, 0, word.start) and "if" not in reading.terms:
            return False
        might = (is_to_come or "would" in reading.terms) and reading.governed(word, "may", PHRASE)
        is_a_step = "would" in reading.terms and reading.quote(word).endswith("ing")  # "Raising it would"
        is_so = PAST.fullmatch(reading.quote(word)) or ends_with(_IS_SO, reading.folded, word.start)
        is_rated = reading.terms & RATINGS and reading.clause(word, PHRASE) in limits and not is_so
        return bool(might or is_a_step or is_rated or reading.governed(word, "if", PHRASE) or reading.is_asked(word))

    def _suppose(self, word: Word) -> None:
        subjects = subjects_of(self.reading, self.mentions, word)
        self.supposed[word] = sign_of(word, subjects[0]) * worth(subjects[0].key)
        others = [m for m in self.mentions if m.key == "price" or self.reading.governed(m.marks[0], "if", PHRASE)]
        self.used.update(mark for each in (*subjects, *others) for mark in each.marks)

    def _only_names(self, word: Word) -> bool:
        """As "high" does the 52-week high. In "revenue rose 6%", "rose" also gives the sign, and is decided."""
        named = [m for m in self.mentions if word in m.marks and m.name & word.terms and not word.metrics]
        signs = (m.stated and is_a(m.key, "change") and word.claims & {"up", "down", "above", "below"} for m in named)
        return not word.subjects and not all(signs)

    def _decide(self, word: Word) -> None:
        reading, clause = self.reading, self.reading.beside(word)
        judge = Judge(reading, self.figures)
        denials = [each for each in reading.governed(word, "not") if each != word]
        denials = [each for each in denials if reading.quote(each) != "No"]  # "No rival is dearer" denies no claim.
        self.used.update(denials)
        subjects, right = subjects_of(reading, self.mentions, word), None
        than = next((w for w in clause if "than" in w.terms and (w.start > word.start or w.terms & {"fronted"})), None)
        if pair := rivals_of(reading, self.figures, word, subjects):
            subjects, right = [pair[0]], pair[1]
        elif word.claims & ORDERS or (than and word.claims & {"high", "low", "dear", "cheap", "good", "bad"}):
            pivot = than if than and not word.claims & ORDERS else word
            subjects, right = sides_of(reading, self.mentions, word, pivot, subjects)
            if right and _PASSIVE.match(reading.folded, word.end - 2):
                subjects, right = [right], subjects[0]
        elif "comparative" in word.terms and subjects[0].stated and not judge.other_time(subjects[0]):
            right = just_said(reading, subjects[0])  # "Its forward P/E is lower, at 28×."
        is_ours = not any(each in self.foreign for each in clause)  # "Sales in China" are not the company's.
        # Code cannot decide what has ever been, or is denied twice over.
        is_ours &= not any("~never" in w.terms for w in denials) and sum("~nor" not in w.terms for w in denials) < 2
        if "growing" in word.terms and any("speed" in each.terms for each in clause):
            return  # "Growing faster" is one claim.
        self.used.update(mark for each in (*subjects, right) if each for mark in each.marks)
        several = [each for each in reading.words if right and each.terms & {"~both", "~neither", "~either"}]
        if right and several and several[0].start > word.start:  # "Above both the price and the target."
            later = [each for each in self.mentions if each.start > word.start]
            self.used.update(mark for each in later for mark in each.marks)
            several, right = [], replace(right, entries=[entry for each in later for entry in each.entries])
        is_a_pace = right and "speed" in word.terms and not is_a(right.key, "change")
        for subject in subjects:
            holds = judge.holds(word, subject, right) if is_ours or subject.stated else None
            holds = None if several or is_a_pace else holds
            if holds is None:
                self.open += [word, *(each for each in subject.marks if isinstance(each, Word) and not subject.stated)]
            elif holds != bool(denials):
                self.true.append(word)
                self.leanings.add(sign_of(word, subject) * worth(subject.key) * (-1 if denials else 1))
            else:
                self.false.append((word, subject))

    def _decide_presence(self, mention: Mention) -> None:
        """Of "it has no debt" and "it pays a dividend"."""
        reading, words = self.reading, [each for each in mention.marks if isinstance(each, Word)]
        if not words or mention.key == "abstract" or reading.governed(words[0], "if", PHRASE):
            return
        clause = reading.beside(words[0])
        if "sure" in terms_of(clause) and "chance" in mention.key:
            self.false.append((words[0], mention))  # Our odds are never that sure.
        is_ours = terms_of(clause) & {*RATINGS, "we"} and "pays" not in terms_of(clause)
        if is_ours or "aside" in reading.terms:
            return
        entries = mention.entries
        if mention.key.startswith("dividend"):
            entries = entries or facts_of(reading, "dividend_yield", words[0])
        denials = [word for word in clause if "not" in word.terms and word not in self.used and not word.claims]
        is_bare = not mention.stated and not any(word.claims or word in self.foreign for word in clause)
        if mention.key not in vocabulary().optional or not (denials or (is_bare and "pays" in terms_of(clause))):
            return
        self.used.update(denials, words, (word for word in clause if "pays" in word.terms))
        if not entries or any(word in self.foreign for word in clause):
            self.open += [*words, *denials]
        elif all((entry.fact.value > 0) != bool(denials) for entry in entries):
            self.true.append(words[0])
        else:
            self.false.append(((denials or words)[0], mention))
