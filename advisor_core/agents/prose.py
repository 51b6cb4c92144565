"""Holding a model's prose back, a sentence at a time, until the figure check has passed it."""

import re
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from importlib.resources import files

from babel import Locale
from google.adk.models.llm_request import LlmRequest
from google.genai import types

from advisor_core.agents.digest import fact_lines, passage_lines
from advisor_core.agents.failures import ModelError
from advisor_core.agents.headings import Headings
from advisor_core.agents.history import message, text_of
from advisor_core.agents.marking import GENERAL, GENERAL_MARK, GENERAL_NOTE, finished, with_marks
from advisor_core.agents.provider import TRACED_CHARACTERS, generate, whole_reply
from advisor_core.agents.relevance import asked_about
from advisor_core.agents.turn import SHOWN, Finding, Turn
from advisor_core.agents.updates import Sentence
from advisor_core.figure_check import Evidence, Ruling, SentenceSplitter, rule_on, split_sentences
from advisor_core.figure_check.checker import Teaching
from advisor_core.figure_check.general import asks_for_a_lesson
from advisor_core.figure_check.matching import SUM

MAX_REWRITES = 8
MAX_SENTENCES = 60  # more than any answer needs: a model that goes on is repeating itself
FACTS_PER_REWRITE = 4
MALFORMED = "call_with_invalid_json"
"""Stands in for a tool call that could not be parsed, so that the model gets an error to recover from."""
LEFT_OUT = "Part of the model's reply was left out, because the facts do not support it."

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LINK = re.compile(r"!?\[([^\]]*)\]\([^)]*\)")
_NUMBERED = re.compile(r"^\s*(\d{1,2})[.):]\s+(\S.*)$", re.MULTILINE)
_ENDED = re.compile(r"[.!?。！？][\W\d]*$")
_YES_OR_NO = re.compile(
    r"(?i)^(\s*)\**(?:yes|no|not (?:really|yet|quite)|s[ií]|はい|いいえ|네|아니요|是的|不是)"
    r"\**[,.!:、。，]\**\s*(\w?)"
)
_POINTS_BACK = re.compile(r"\s*(?:(?:That|This)(?:'s| is| was| means| leaves| makes| would)|Eso|Esto) ")
"""After a sentence that was left out, it would be read as said of the one before."""
_MARGINS = re.compile(r"(\s*(?:[-*] |\d+\. )?).*?(\s*)", re.DOTALL)


def prompt(package: str, name: str, /, **values: str) -> str:
    """A prompt from a package's `prompts` folder, with each `$name` filled in."""
    text = (files(package) / "prompts" / f"{name}.md").read_text("utf-8").strip()
    return re.sub(r"\$(\w+)", lambda found: values.get(found[1], found[0]), text)


def language_name(lang: str) -> str:
    """A language's name, for a prompt."""
    return str(Locale.parse(lang).english_name)


def plain_request(instruction: str, text: str) -> LlmRequest:
    """A request with no tools and no history."""
    config = types.GenerateContentConfig(system_instruction=instruction)
    return LlmRequest(contents=[message("user", text)], config=config)


class ProseGate:
    """Takes a model's raw text, and releases to the turn only what the evidence supports.

    A loose retelling gives way to the sentence that it retold. Sentences pass at once until one fails otherwise. The
    rest then wait, so that their order holds, while the model gets one chance to rewrite those that failed. A sentence
    that fails again is left out.
    """

    def __init__(self, turn: Turn, findings: Sequence[Finding] | None = None, *, for_a_report: bool = False) -> None:
        """A report is saved, so it may hold no general knowledge."""
        self.turn = turn
        self.findings = turn.known() if findings is None else findings
        self.evidence: Evidence = turn.evidence(self.findings)
        self.released = ""
        self.sentences: list[Sentence] = []
        """What was released, without the marks and citations that the turn's reader got."""
        self.passed = 0
        """How many of the model's own sentences were released."""
        self.left_out = self.gave_a_rating = False
        self.closed = False
        """Whether to discard all prose unread."""
        self._teaching: Teaching = "never" if for_a_report else "unmarked"
        looked_up = (each.answer for each in turn.findings)
        self._is_a_lesson = not for_a_report and not any(
            each.citable() or any(not name.startswith(SUM) for name in each.facts) for each in looked_up
        )
        """Whether general knowledge may run on unmarked. Beside what a tool has just found, it could pass for that."""
        if self._is_a_lesson and asks_for_a_lesson(turn.question, self.evidence, turn.lang):
            self._teaching = "marked"
        self._splitter = SentenceSplitter()
        self.said = ""
        """What has passed, as the model wrote it."""
        self._seen = 0
        self._held: list[tuple[str, Ruling]] = []
        self._headings = Headings()

    def feed(self, chunk: str) -> list[str]:
        """Take more of the stream. Returns the sentences that it releases."""
        return [out for sentence in self._splitter.feed(_CONTROL.sub("", chunk)) for out in self._take(sentence)]

    async def finish(self, cut_off: bool = False) -> list[str]:
        """End the stream, and settle the sentences that failed. Returns those that it releases."""
        released = [out for sentence in self._splitter.flush() if not cut_off for out in self._take(sentence)]
        rewritten = await self._rewrite([each for each in self._held if each[1].problems][:MAX_REWRITES])
        follows_a_gap = False
        for sentence, _ in self._held:
            opening, closing = _margins(sentence)
            # What went before has changed, and it says which company a sentence is about, so each is checked afresh.
            passed = self.passed
            for each in split_sentences(opening + rewritten[sentence] + closing if sentence in rewritten else sentence):
                ruling = self.rule_on(each)
                follows_a_gap = bool(ruling.problems or (follows_a_gap and _POINTS_BACK.match(each)))
                if not follows_a_gap:
                    released += self._pass(each, ruling)
                    continue
                self.left_out = True
                self._headings.lose_a_sentence()
                released += self._release(Sentence(text=self._missing_break(closing) if passed == self.passed else ""))
        self._held = []
        if ending := self._headings.at_the_end():
            self.passed += 1
            released += self._release(Sentence(text=ending))
        if any(each.basis == "general" for each in self.sentences):
            self.turn.say(self._general_note(), gist="")
        if self.left_out and self.released:
            self.turn.notify(LEFT_OUT)
        return released

    def without_a_bare_answer(self, sentence: str) -> str:
        """Code cannot tell what a "yes" answers, so what follows must say it."""
        is_of_facts = self.evidence.index.entries
        return _YES_OR_NO.sub(lambda found: found[1] + found[2].upper(), sentence) if is_of_facts else sentence

    def _take(self, sentence: str) -> list[str]:
        sentence = self.without_a_bare_answer(_without_links(sentence))
        self._seen += 1
        # A model may copy the form in which its history notes a table, and claim to have shown one.
        if self.closed or self._seen > MAX_SENTENCES or not sentence.strip() or SHOWN in sentence:
            return []
        ruling = self.rule_on(sentence)
        if ruling.stand_in and (pieces := self._standing_in(sentence, ruling.stand_in)):
            return [out for each in pieces for out in self._queue(each, self.rule_on(each))]
        return self._queue(sentence, ruling)

    def _standing_in(self, sentence: str, stand_in: str) -> list[str]:
        """What it tried to retell, in its place, if that passes and has not been said."""
        opening, closing = _margins(sentence)
        pieces = split_sentences(opening + _without_links(stand_in) + closing)
        said = self.said + "".join(each for each, _ in self._held)
        is_usable = not any(each.strip() in said or self.rule_on(each).problems for each in pieces)
        return pieces if is_usable else []

    def _queue(self, sentence: str, ruling: Ruling) -> list[str]:
        if ruling.problems or self._held:
            self._held.append((sentence, ruling))
            return []
        return self._pass(sentence, ruling)

    def rule_on(self, sentence: str) -> Ruling:
        """Judge the next sentence. In a lesson, a mark of general knowledge lasts until the facts come back."""
        if self._is_a_lesson and GENERAL in sentence.lower():
            self._teaching = "marked"
        ruling = rule_on(sentence, self.evidence, self.turn.lang, self.said, self._teaching, self.turn.passages)
        if self._teaching == "marked" and (ruling.is_of_a_company or ruling.figures):
            self._teaching = "unmarked"
        return ruling

    def _pass(self, raw: str, ruling: Ruling) -> list[str]:
        before, sentence = self.said, finished(raw, ruling, self.evidence, self.turn.voice)
        self.said += raw
        self.gave_a_rating |= ruling.gives_a_rating
        if not sentence.text.strip() or (not ruling.passages and self._headings.hold(sentence.text, before)):
            return []
        self.passed += 1
        return self._release(sentence.model_copy(update={"text": self._headings.take() + sentence.text}))

    def _release(self, sentence: Sentence) -> list[str]:
        if not sentence.text:
            return []
        self.sentences.append(sentence)
        marks = [f" ({passage.citation(self.turn.voice)})" for passage in sentence.passages]
        marks += [GENERAL_MARK] if sentence.basis == "general" and self._has_facts() else []
        text = with_marks(sentence.text, "".join(marks))
        self.released += text
        self.turn.release(sentence.model_copy(update={"text": text}), gist=sentence.text)
        return [text]

    def _has_facts(self) -> bool:
        """Whether a reader could take general knowledge for part of an answer. If not, one note covers it all."""
        return bool(self.evidence.index.entries or self.turn.passages)

    def _general_note(self) -> str:
        return f"*{f'{GENERAL_MARK} ' * self._has_facts()}{self.turn.voice.ours(GENERAL_NOTE)}*"

    def _missing_break(self, closing: str) -> str:
        """The line or paragraph that a sentence would have ended must end without it."""
        made = self.released[len(self.released.rstrip()) :].count("\n")
        return "\n" * (closing.count("\n") - made) if self.released else ""

    async def _rewrite(self, failed: list[tuple[str, Ruling]]) -> dict[str, str]:
        if not failed:
            return {}
        with self.turn.step("check", "figure check", f"{self._seen} sentences") as step:
            step.reply = "held back: " + ", ".join(ruling.problems[0].kind for _, ruling in failed)
        cases = [
            f"{number}. {' '.join(sentence.split())}\n   Problem: {' '.join(p.message for p in ruling.problems[:3])}"
            for number, (sentence, ruling) in enumerate(failed, 1)
        ]
        facts = dict.fromkeys(
            line
            for sentence, _ in failed
            for answer in (finding.answer for finding in self.findings)
            for fact_id in asked_about(sentence, answer.facts)[:FACTS_PER_REWRITE]
            for line in fact_lines({fact_id: answer.facts[fact_id]}, answer.ticker)
        )
        is_unsupported = any(each.kind == "unsupported" for _, ruling in failed for each in ruling.problems)
        sources = ["Sources:", *passage_lines(self.turn.passages)] if is_unsupported and self.turn.passages else []
        instruction = prompt(__package__, "rewrite", language=language_name(self.turn.lang))
        request = plain_request(instruction, "\n".join(["Facts:", *facts, *sources, "Sentences:", *cases]))
        try:
            reply = await whole_reply(request, self.turn, "rewrite", "the sentences that failed")
        except ModelError:
            return {}
        reply = _without_links(_CONTROL.sub("", reply)).strip()
        lines = {int(number): text for number, text in _NUMBERED.findall(reply)}
        if not lines and len(failed) == 1 and reply and "\n" not in reply:
            lines = {1: reply}
        rewritten = {sentence: lines[number] for number, (sentence, _) in enumerate(failed, 1) if number in lines}
        # Only a sentence may stand in for a sentence.
        return {
            sentence: text
            for sentence, text in rewritten.items()
            if re.search(r"[^\W\d]", text) and (_ENDED.search(text) or not _ENDED.search(sentence.strip()))
        }


def _margins(sentence: str) -> tuple[str, str]:
    """The list marker before it, and the white space after it."""
    found = _MARGINS.fullmatch(sentence)
    return (found[1], found[2]) if found else ("", "")


def _without_links(text: str) -> str:
    """A link or an image that a model wrote could carry the user's data to whoever planted its address."""
    return _LINK.sub(r"\1", text).replace("![", "[")


async def write(request: LlmRequest, gate: ProseGate) -> None:
    """Have the model write into the turn, through the gate. Raises `ModelError`."""
    async with aclosing(checked(request, gate)) as sentences:
        async for _ in sentences:
            pass


async def checked(request: LlmRequest, gate: ProseGate) -> AsyncGenerator[str | types.Part]:
    """Call the model. Yields each sentence as the gate releases it, then each tool call. Raises `ModelError`."""
    calls: list[types.Part] = []
    streamed = cut_off = False
    first_step = len(gate.turn.steps)
    async with aclosing(generate(request, gate.turn)) as responses:
        async for response in responses:
            if response.error_code == types.FinishReason.MALFORMED_FUNCTION_CALL:
                calls.append(types.Part(function_call=types.FunctionCall(name=MALFORMED, args={})))
            if not response.partial:
                cut_off = response.finish_reason == types.FinishReason.MAX_TOKENS
                calls += [part for part in (response.content and response.content.parts) or () if part.function_call]
            # The last response repeats the whole text of those before it.
            if (text := text_of(response.content)) and (response.partial or not streamed):
                streamed = True
                for sentence in gate.feed(text):
                    yield sentence
    for sentence in await gate.finish(cut_off):
        yield sentence
    step = next(step for step in gate.turn.steps[first_step:] if step.kind == "model")
    step.reply = " ".join(f"{gate.released[:TRACED_CHARACTERS]} {step.reply}".split())
    for call in calls:
        yield call
