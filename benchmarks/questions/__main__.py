"""How many ordinary questions get a right answer with no model, a wrong one, or none. It needs the recorded market.

python -m benchmarks.questions [development | blind] [--show]

A line is `earlier >> question => tool argument=value | another right answer`. `figures` is a lookup by either analyst,
`fact` and `detail` name what the answer must hold, and `none` is a question that no tool answers.
"""

import argparse
import asyncio
import re
from collections import Counter
from pathlib import Path
from typing import Any

from advisor_core.agents.sessions import DatabaseSessions
from advisor_core.owners import acting_as
from benchmarks.measuring import new_home
from orchestrator.conversation.requests import Say
from orchestrator.runtime import Runtime
from orchestrator.storage import APP_NAME
from orchestrator.tools.calling import WAITING
from orchestrator.tools.figures import asked_in
from orchestrator.tools.glossary import NOT_IN_THE_GLOSSARY, entries
from orchestrator.tools.registry import TOOLS
from tests.support.recordings import MARKET, replaying

PROFILE = {"goal": "growth", "risk": "neutral", "horizon": "long"}
HOUSEHOLD = {
    "age": 40,
    "annual_income": 100_000,
    "monthly_expenses": 4500,
    "monthly_savings": 1000,
    "cash_savings": 30_000,
}


def _holds(expected: str, name: str, arguments: dict[str, Any], answer: Any, text: str) -> bool:
    tool, *wanted = expected.split()
    if tool != ("figures" if name in ("ask_data_analyst", "ask_financial_analyst") else name):
        return False
    for key, value in (each.split("=") for each in wanted):
        given = arguments.get(
            key, TOOLS[name].schema["properties"].get(key, {}).get("default") if name in TOOLS else None
        )
        if key == "fact":
            shown = any(re.fullmatch(rf"([a-d]\d_)?{value}(_\w+)?", each) for each in getattr(answer, "shown", ()))
            asked = asked_in(arguments.get("topic", ""))  # the right lookup, of which the source may have nothing
            named = [each.id + "_mrq" * ("quarter" in asked.when.named) for each in asked.measures]
            fits = bool(answer) and (shown or value in named)
        elif key in ("trend", "detail"):
            fits = bool(answer) and bool(answer.tables if key == "trend" else re.search(r"\d{4}-|: \w", text))
        elif key in ("says", "term"):
            fits = value in text if key == "says" else _means(value, text)
        elif isinstance(given, int | float):
            fits = abs(given - float(value)) < 1e-6
        else:
            fits = value == (",".join(given) if isinstance(given, list) else given)
        if not fits:
            return False
    return True


def _means(term: str, text: str) -> bool:
    return entries()[term]["meaning"][:30] in text.replace("\\", "")


async def outcome(runtime: Runtime, line: str, owner: str) -> tuple[str, str]:
    """`right`, `wrong` or `none`, and what happened. A tool that asks for what it lacks has been chosen rightly."""
    turns, expected = line.split(" => ")
    with acting_as(owner):
        await runtime.tool("set_investor_profile", PROFILE)
        await runtime.tool("build_financial_profile", HOUSEHOLD)
        for text in turns.split(" >> "):
            updates = [each async for each in runtime.run(Say(text=text), "only")]
        session = await DatabaseSessions().get_session(app_name=APP_NAME, user_id=owner, session_id="only")
    assert session
    reply = updates[-1]
    assert reply.kind == "finished"
    events = [event for event in session.events if event.invocation_id == session.events[-1].invocation_id]
    calls = [each for event in events for each in event.get_function_calls() if each.name != "transfer_to_agent"]
    answer = next((each.answer for each in updates if each.kind == "answered"), None)
    asks_which = (session.state.get(WAITING) or {}).get("fields", [""])[0] in ("ticker", "tickers")
    name, arguments = (str(calls[0].name), calls[0].args or {}) if calls else ("reply", {})
    happened = f"{name} {arguments} {reply.text[:160]!r}"
    if any(_holds(each, name, arguments, answer, reply.text) for each in expected.split(" | ")):
        return "right", happened
    if not calls or asks_which or reply.text.startswith(("I did not understand", NOT_IN_THE_GLOSSARY)):
        return "right" if "none" in expected.split(" | ") else "none", happened
    return "wrong", happened


async def main(name: str, show: bool) -> None:
    """Print the counts, and with `show` each miss."""
    lines = [each for each in Path(__file__).with_name(f"{name}.txt").read_text("utf-8").splitlines() if each[0] != "#"]
    counts = Counter[str]()
    async with Runtime() as runtime:
        for number, line in enumerate(lines):
            result, happened = await outcome(runtime, line, f"person{number}")
            counts[result] += 1
            if show and result != "right":
                print(f"{result}: {line}\n    {happened}")
    print(f"Of {len(lines)}: {counts['right']} right, {counts['wrong']} wrong, {counts['none']} unanswered.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", nargs="?", default="blind")
    parser.add_argument("--show", action="store_true")
    given = parser.parse_args()
    settings = {"ADVISOR_YAHOO_RATE": "1000", "ADVISOR_SEC_CONTACT": "Test test@example.org"}
    with replaying("--also", MARKET / "more") as replay, new_home(**replay.environment, **settings):
        asyncio.run(main(given.name, given.show))
