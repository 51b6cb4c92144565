"""Holding a model's prose back, a sentence at a time, until the figure check has passed it."""

import re
from collections.abc import AsyncGenerator, Mapping, Sequence
from contextlib import aclosing
from importlib.resources import files

from babel import Locale
from google.adk.models.llm_request import LlmRequest
from google.genai import types

from advisor_core.agents.digest import fact_lines
from advisor_core.agents.failures import ModelError
from advisor_core.agents.history import message, text_of
from advisor_core.agents.provider import TRACED_CHARACTERS, generate, whole_reply
from advisor_core.agents.relevance import asked_about, names_a_metric
from advisor_core.agents.turn import SHOWN, Finding, Turn
from advisor_core.display import as_text, show
from advisor_core.facts import Fact, label_of
from advisor_core.figure_check import Evidence, Problem, SentenceSplitter, check, fill

_KINDS = (
    *(rf"#{{{level}}} .*" for level in range(1, 7)),
    r"\*\*[^*.!?。\d]+\*\*:?",  # a line in bold, unless it is a sentence or holds a figure
    r"[^|]*[:：]",  # "The main risks are:"
    r"\|.*",  # a table's header
    r"\|[\s|:-]+",  # the rule under it
)
"""From the outermost to the innermost."""
_PATTERNS = [re.compile(kind) for kind in _KINDS]
_HEADER = len(_KINDS) - 2


class Headings:
    """The headings of a reply that have nothing under them yet."""

    def __init__(self) -> None:
        self._waiting: list[tuple[int, str]] = []
        self._emptied = False

    def hold(self, sentence: str, before: str) -> bool:
        """Keep the sentence if it is a heading, and say whether it was. `before` is the reply so far."""
        depth = max((n for n, kind in enumerate(_PATTERNS) if kind.fullmatch(sentence.strip())), default=None)
        follows_a_row = before.removesuffix("\n").rpartition("\n")[2].startswith("|")
        if depth is None or (depth == _HEADER and follows_a_row):
            return False
        self._drop_emptied(depth)
        self._waiting.append((depth, sentence))
        return True

    def lose_a_sentence(self) -> None:
        """Note that a sentence under the waiting headings was left out."""
        self._emptied = bool(self._waiting)

    def take(self) -> str:
        """The waiting headings, now that a sentence follows them."""
        text = "".join(heading for _, heading in self._waiting)
        self._waiting, self._emptied = [], False
        return text

    def at_the_end(self) -> str:
        """What the model itself ended on. Headings that lost their sentences are dropped."""
        self._drop_emptied(0)
        return self.take()

    def _drop_emptied(self, depth: int) -> None:
        if self._emptied:
            self._waiting = [heading for heading in self._waiting if heading[0] < depth]
        self._emptied = False


MAX_REWRITES = 8
MAX_SENTENCES = 60  # more than any answer needs: a model that goes on is repeating itself
FACTS_PER_REWRITE = 4
MALFORMED = "call_with_invalid_json"
"""Stands in for a tool call that could not be parsed, so that the model gets an error to recover from."""
LEFT_OUT = "Part of the model's reply was left out, because the facts do not support it."

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LINK = re.compile(r"!?\[([^\]]*)\]\([^)]*\)")
_NUMBERED = re.compile(r"^\s*(\d{1,2})[.):]\s+(\S.*)$", re.MULTILINE)
_LIST_ITEM = re.compile(r"\s*(?:[-*] |\d+\. |\|)")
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

    Sentences pass at once until one fails. The rest then wait, so that their order holds, while the model gets one
    chance to rewrite those that failed. A sentence that fails again gives way to a plain statement by code.
    """

    def __init__(self, turn: Turn, findings: Sequence[Finding] | None = None, template: Sequence[str] = ()) -> None:
        self.turn = turn
        self.findings = turn.known() if findings is None else findings
        self.evidence: Evidence = turn.evidence(self.findings)
        self.released = ""
        self.passed = 0
        """How many of the model's own sentences were released."""
        self.closed = False
        """Whether to discard all prose unread."""
        self._template = list(template)
        self._splitter = SentenceSplitter()
        self._raw = ""
        self._seen = 0
        self._held: list[tuple[str, list[Problem]]] = []
        self._headings = Headings()

    def feed(self, chunk: str) -> list[str]:
        """Take more of the stream. Returns the sentences that it releases."""
        return [out for sentence in self._splitter.feed(_CONTROL.sub("", chunk)) for out in self._take(sentence)]

    async def finish(self, cut_off: bool = False) -> list[str]:
        """End the stream, and settle the sentences that failed. Returns those that it releases."""
        released = [out for sentence in self._splitter.flush() if not cut_off for out in self._take(sentence)]
        rewritten = await self._rewrite([each for each in self._held if each[1]][:MAX_REWRITES])
        left_out = False
        for sentence, problems in self._held:
            margins = _MARGINS.fullmatch(sentence)
            opening, closing = margins.groups() if margins else ("", "")
            candidate = opening + rewritten[sentence] + closing if sentence in rewritten else sentence
            # What went before has changed, and it says which company a sentence is about, so each is checked afresh.
            if (sentence in rewritten or not problems) and not self._check(candidate):
                released += self._pass(candidate)
            elif plain := self._plain_statement(sentence, problems):
                released += self._release(self._headings.take() + opening + plain + (closing or " "))
            else:
                left_out = True
                self._headings.lose_a_sentence()
                released += self._release(self._missing_break(closing))
        self._held = []
        if ending := self._headings.at_the_end():
            self.passed += 1
            released += self._release(ending)
        if left_out and self.released:
            self.turn.notify(LEFT_OUT)
        return released

    def _take(self, sentence: str) -> list[str]:
        sentence = _without_links(sentence)
        self._seen += 1
        # A model may copy the form in which its history notes a table, and claim to have shown one.
        if self.closed or self._seen > MAX_SENTENCES or not sentence.strip() or SHOWN in sentence:
            return []
        if (problems := self._check(sentence)) or self._held:
            self._held.append((sentence, problems))
            return []
        return self._pass(sentence)

    def _check(self, sentence: str) -> list[Problem]:
        return check(sentence, self.evidence, self.turn.lang, before=self._raw)

    def _pass(self, sentence: str) -> list[str]:
        before, filled = self._raw, fill(sentence, self.evidence, self.turn.lang)
        self._raw += sentence
        if self._headings.hold(filled, before):
            return []
        self.passed += 1
        return self._release(self._headings.take() + filled)

    def _release(self, text: str) -> list[str]:
        if not text:
            return []
        self.released += text
        self.turn.release(text)
        return [text]

    def _missing_break(self, closing: str) -> str:
        """The line or paragraph that a sentence would have ended must end without it."""
        made = self.released[len(self.released.rstrip()) :].count("\n")
        return "\n" * (closing.count("\n") - made) if self.released else ""

    async def _rewrite(self, failed: list[tuple[str, list[Problem]]]) -> dict[str, str]:
        if not failed:
            return {}
        with self.turn.step("check", "figure check", f"{self._seen} sentences") as step:
            step.reply = "held back: " + ", ".join(problems[0].kind for _, problems in failed)
        cases = [
            f"{number}. {' '.join(sentence.split())}\n   Problem: {' '.join(p.message for p in problems[:3])}"
            for number, (sentence, problems) in enumerate(failed, 1)
        ]
        facts = dict.fromkeys(
            line
            for sentence, _ in failed
            for finding in self.findings
            for line in fact_lines(_named(sentence, finding.answer.facts, FACTS_PER_REWRITE), finding.answer.ticker)
        )
        instruction = prompt(__package__, "rewrite", language=language_name(self.turn.lang))
        request = plain_request(instruction, "\n".join(["Facts:", *facts, "Sentences:", *cases]))
        try:
            reply = await whole_reply(request, self.turn, "rewrite", "the sentences that failed")
        except ModelError:
            return {}
        reply = _without_links(_CONTROL.sub("", reply)).strip()
        lines = {int(number): text for number, text in _NUMBERED.findall(reply)}
        if not lines and len(failed) == 1 and reply and "\n" not in reply:
            lines = {1: reply}
        return {sentence: lines[number] for number, (sentence, _) in enumerate(failed, 1) if number in lines}

    def _plain_statement(self, sentence: str, problems: list[Problem]) -> str:
        """What code can say in the sentence's place, without repeating itself."""
        candidates = []
        for finding in reversed(self.findings):
            answer, translate = finding.answer, self.turn.voice.ours
            subject = f"{answer.ticker}, " if answer.ticker else ""
            if any(problem.kind == "rating" for problem in problems):
                candidates += [f"{subject}{translate('Rating')}: {finding.rating}."] if finding.rating else []
            elif names_a_metric(sentence) or not answer.ticker:
                for fact_id, fact in _named(sentence, answer.facts, 1).items():
                    label = as_text(translate(label_of(fact_id, fact)))
                    candidates.append(f"{label}: {show(fact, self.turn.lang)} ({subject}{fact.as_of}).")
        template = [] if _LIST_ITEM.match(sentence) else self._template  # it would stand under another's heading
        fresh = [each.strip() for each in [*candidates[:1], *template] if each.strip() not in self.released]
        return fresh[0] if fresh else ""


def _without_links(text: str) -> str:
    """A link or an image that a model wrote could carry the user's data to whoever planted its address."""
    return _LINK.sub(r"\1", text).replace("![", "[")


def _named(sentence: str, facts: Mapping[str, Fact], limit: int) -> dict[str, Fact]:
    return {fact_id: facts[fact_id] for fact_id in asked_about(sentence, facts)[:limit]}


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
