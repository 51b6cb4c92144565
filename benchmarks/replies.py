"""A model's sentences, judged against what the product really knows of recorded companies when it prompts a model.

Run `python -m benchmarks.replies`; add `--errors` to list its errors, or `--prompts` to see what the model was sent.

In `tests/figure_check/replies/*.txt`, `@ LANG report TICKER` or `@ LANG TOOL TICKER QUESTION` opens a reply. JSON
arguments may stand for the ticker, and a list of them goes with a list of tools, `a,b`, or with none, `-`.
Its lines are labelled as in `statements/`, and each is judged as if it followed the true ones before it.
The sources are other people's text, so `<2:5-17>` stands for the words copied from the second.
"""

import asyncio
import json
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from unittest import mock

from advisor_core.agents.prose import ProseGate
from advisor_core.agents.turn import Finding, Turn
from advisor_core.figure_check import split_sentences
from advisor_core.messages import Cause, caveats_in
from advisor_core.passages import Passage
from benchmarks.measuring import PROFILE, new_home
from orchestrator.conversation.requests import Advise, Say
from orchestrator.language import voice
from orchestrator.runtime import Runtime
from orchestrator.tools.declaration import ROOT
from orchestrator.tools.registry import TOOLS
from tests.support.model_server import ToolCall, scripted_model
from tests.support.recordings import MARKET, Replay, replaying

REPLIES = Path(__file__).parents[1] / "tests" / "figure_check" / "replies"
_COPIED = re.compile(r"<(\d+):(\d+)-(\d+)>")


@dataclass
class Scene:
    """What a model was last sent, and what its reply is held to."""

    prompt: str
    findings: list[Finding]
    passages: list[Passage]
    user_texts: list[str]
    names: dict[str, list[str]] | None = None

    def copied(self, found: re.Match[str]) -> str:
        number, first, last = map(int, found.groups())
        passage = self.passages[number - 1]
        return " ".join(f"{passage.heading or ''} {passage.text}".split()[first:last])


@dataclass
class Reply:
    """Labelled sentences, and the heading that says what they answer."""

    heading: str
    lines: list[tuple[str, str]] = field(default_factory=list)

    def outcomes(self, scene: Scene) -> Iterator[tuple[str, str, str]]:
        """Each line's label and text, and whether it passed, gave way to a source's sentence, or was sent back."""
        lang, tool, *_ = self.heading.split()
        turn = Turn(voice=voice(lang), question=scene.user_texts[-1], user_texts=scene.user_texts, names=scene.names)
        turn.passages, turn.findings = scene.passages, scene.findings
        gate = ProseGate(turn, scene.findings, for_a_report=tool == "report")
        for label, line in self.lines:
            text = said = gate.without_a_bare_answer(_COPIED.sub(scene.copied, line))
            outcome, trial = "passed", gate if label == "T" else copy(gate)
            if failed := next((each for each in map(trial.rule_on, split_sentences(text)) if each.problems), None):
                said = failed.stand_in
                fails_too = any(trial.rule_on(each).problems for each in split_sentences(said))
                is_usable = said and said not in gate.said and not fails_too
                outcome, said = ("gave way", said) if is_usable else ("sent back", text)
            yield label, text, outcome
            trial.said += f"{said} "


def read_replies(path: Path) -> list[Reply]:
    replies: list[Reply] = []
    for line in path.read_text("utf-8").splitlines():
        if line.startswith("@ "):
            replies.append(Reply(line[2:]))
        elif line and not line.startswith("// "):
            replies[-1].lines.append((line[0], line[2:]))
    return replies


def _opening(heading: str) -> tuple[Advise | Say, list[ToolCall]]:
    """What the user asks, and the calls that the model makes before it replies."""
    lang, tools, rest = heading.split(maxsplit=2)
    if tools == "report":
        return Advise(ticker=rest, lang=lang, save=False), []
    ticker = rest.split()[0]
    given, end = json.JSONDecoder().raw_decode(rest) if rest[0] in "[{" else ({"ticker": ticker}, len(ticker))
    question, names = rest[end:].strip(), [] if tools == "-" else tools.split(",")
    calls = [
        ToolCall(name, arguments | ({"query": question} if name == "search_filings" else {}))
        for name, arguments in zip(names, given if isinstance(given, list) else [given], strict=True)
    ]
    agent = TOOLS[names[0]].agent if names and names[0] in TOOLS else ROOT
    transfer = [] if agent == ROOT else [ToolCall("transfer_to_agent", {"agent_name": agent})]
    return Say(text=question, lang=lang), [*transfer, *calls]


async def stage(headings: Iterable[str], replay: Replay) -> dict[str, Scene]:
    """Run the product up to the model's reply, once for each heading."""
    scenes = {}
    settings = replay.environment | {"ADVISOR_YAHOO_RATE": "1000", "ADVISOR_SEC_CONTACT": "Test test@example.org"}
    with (
        scripted_model(default="") as model,
        new_home(**model.environment, **settings),
        mock.patch.object(ProseGate, "finish", autospec=True, side_effect=ProseGate.finish) as finish,
    ):
        async with Runtime() as runtime:
            await runtime.tool("set_investor_profile", PROFILE)
            for number, heading in enumerate(dict.fromkeys(headings)):
                request, calls = _opening(heading)
                model.script(*calls)
                async for _ in runtime.run(request, f"scene-{number}"):
                    pass
                gate, sent = finish.call_args.args[0], model.requests[-1].messages
                if any(
                    gap.cause == Cause.SOURCE_DOWN for each in gate.findings for gap in caveats_in(each.answer.gaps)
                ):
                    raise RuntimeError(f"A source failed, so this is not the prompt that was answered: {heading}")
                prompt = f"{sent[0]['content']}\n{sent[-1]['content']}"
                turn = gate.turn
                scenes[heading] = Scene(prompt, list(gate.findings), turn.passages, turn.user_texts, turn.names)
    return scenes


def report(path: Path) -> None:
    replies = read_replies(path)
    with replaying("--also", MARKET / "more") as replay:
        scenes = asyncio.run(stage((each.heading for each in replies), replay))
    for heading, scene in scenes.items() if "--prompts" in sys.argv else ():
        print(f"@ {heading}\n{scene.prompt}")
    judged = [line for reply in replies for line in reply.outcomes(scenes[reply.heading])]
    for label, kind in (("T", "true"), ("C", "false on a computed matter"), ("S", "false otherwise")):
        counts = Counter(outcome for own, _, outcome in judged if own == label)
        print(f"{path.stem}, {counts.total()} {kind}:", ", ".join(f"{n} {each}" for each, n in sorted(counts.items())))
    for label, text, outcome in judged if "--errors" in sys.argv else ():
        if (outcome == "passed") != (label == "T"):
            print(f"    {label}, {outcome}: {text}")


if __name__ == "__main__":
    for each_set in sorted(REPLIES.glob("*.txt")):
        report(each_set)
