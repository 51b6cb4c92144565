"""The guided dialogue on securities: which ones a message means, and what it asks about them."""

import re
from datetime import date, timedelta
from typing import Any

from google.adk.agents.callback_context import CallbackContext
from google.genai.types import FunctionCall

from advisor_core.agents.checked import call
from advisor_core.agents.relevance import names_a_metric
from advisor_core.market.lookup import find_tickers, resolve
from orchestrator.language.phrases import says
from orchestrator.tools.calling import LAST_CALL, SUBJECT
from orchestrator.tools.profile import LAST_ADVICE

ADVICE = "get_investment_advice"
_RISK_FIGURES = "volatility, beta, drawdown"
_A_NAME = re.compile(
    r"(?<=[a-zI,] )[A-Z][a-z][\w -]*?\b(?! [A-Z])"  # capitals inside a sentence
    r"|\b(?!(?i:what|how|that|let|month|week|year|today|company|stock)['’])[A-Za-z]{3,}(?=['’]s\b)"  # an owner
    r"|(?<=\bbuy )(?!now|more|or|at|and|for|today|some)[a-z]{3,}|(?<=^is )[a-z-]{3,}(?= a )"
)


async def ticker_arguments(text: str, schema: dict[str, Any], subject: str | None) -> dict[str, Any]:
    """The `ticker` or `tickers` that a tool requires, from the message or else the one under discussion."""
    required = {"ticker", "tickers"}.intersection(schema.get("required", ()))
    found = await find_tickers(text) if required else []
    in_mind = [subject] if subject else []
    if "tickers" in required and found:
        return {"tickers": found if len(found) > 1 else list(dict.fromkeys(in_mind + found))}
    return {"ticker": (found + in_mind)[0]} if "ticker" in required and found + in_mind else {}


def subject_of(context: CallbackContext, text: str) -> str | None:
    """The security under discussion, unless the message seems to name another, which may not have been found."""
    names = [found[0] for found in _A_NAME.finditer(text) if not names_a_metric(found[0])]
    return None if names and not says(text, "pronoun") else context.state.get(SUBJECT)


async def about_securities(context: CallbackContext, text: str, named: list[str]) -> list[FunctionCall]:
    """The calls for advice, a fact, a comparison or a saved report. `named` are the tickers that the message holds."""
    subject = context.state.get(SUBJECT) if named else subject_of(context, text)
    tickers = named or ([subject] if subject else [])
    if says(text, "saved_report"):
        return [call("load_artifacts", artifact_names=named, **_saved_by(text))]
    analyst = None if says(text, "verdict") or says(text, "rating_detail") else analyst_for(text)
    if tickers and _is_about_the_rating(context, text, tickers[0], analyst):
        return [call("explain_rating", ticker=tickers[0])]
    if says(text, "compare") and len(both := list(dict.fromkeys([subject, *named] if len(named) == 1 else named))) > 1:
        tickers = [each for each in both if each]
        if not analyst and len(tickers) > 1:
            return [call("compare_stocks" if await _any_stock(tickers) else "compare_investments", tickers=tickers)]
    last = context.state.get(LAST_CALL) or {}
    if analyst is None and says(text, "advice"):
        return [call(ADVICE, ticker=each) for each in tickers] or [call(ADVICE)]
    if analyst is None and named and says(text, "same_again") and "ticker" in last.get("arguments", {}):
        return [call(last["name"], **last["arguments"] | {"ticker": each}) for each in named]
    if analyst is None and not named and says(text, "compare") and says(text, "which"):
        return [call("compare_stocks")]
    if analyst is None and not named:
        return []
    tool = f"ask_{analyst or 'data'}_analyst"
    topic = {"topic": _RISK_FIGURES if says(text, "riskiness") else text} if analyst in ("data", "financial") else {}
    return [call(tool, ticker=each, **topic) for each in tickers] or [call(tool, **topic)]


def _is_about_the_rating(context: CallbackContext, text: str, ticker: str, analyst: str | None) -> bool:
    just_rated = (context.state.get(LAST_ADVICE) or {}).get("ticker") == ticker
    if just_rated and says(text, "rating_detail"):
        return True
    return not analyst and any(says(text, intent) for intent in ("why", "risks", "strengths"))


async def _any_stock(tickers: list[str]) -> bool:
    """Funds and indices get no rating, so they are compared by cost and return, with no profile."""
    return "stock" in [(await resolve(ticker)).kind for ticker in tickers]


def analyst_for(text: str) -> str | None:
    """`news`, `financial` or `data`, if the message asks for what that analyst knows."""
    if says(text, "news"):
        return "news"
    if says(text, "statements") and not says(text, "multiples"):
        return "financial"
    is_market = any(says(text, intent) for intent in ("market", "multiples", "riskiness"))
    return "data" if is_market or names_a_metric(text) else None


def _saved_by(text: str) -> dict[str, str]:
    today = date.today()
    if says(text, "last_month"):
        return {"saved_by": (today - timedelta(days=today.day)).isoformat()}
    if says(text, "last_week"):
        return {"saved_by": (today - timedelta(days=today.isoweekday())).isoformat()}
    return {}
