"""Whether a company can keep paying its dividend."""

from advisor_core.briefs.financials import Financials
from advisor_core.briefs.market import Company
from advisor_core.briefs.studies import Study
from advisor_core.messages import Message
from advisor_core.units import FRACTION
from orchestrator.planning.stock_checks import DIVIDENDS, NO_VERDICT, SUSPECT_YIELD, Yardstick, dividend_safety
from orchestrator.specialists.stocks.scorecard import Scorecard
from orchestrator.specialists.worksheet import Judged

LASTING_YEARS = ("", "_prev1", "_prev2")
"""Three years, so that one large investment or write-down does not decide the verdict."""


class DividendQuality(Study, Judged):
    """The checks on a dividend, and their verdict."""


def read_dividend(
    record: Study, company: Company, statements: Financials, changed: dict[str, Yardstick]
) -> DividendQuality:
    """Cover by profit and by cash, debt, and the record of cuts, summed up in one verdict."""
    card = Scorecard(record, company, statements, DIVIDENDS, changed)
    card.tables += record.tables
    card.carry_cautions(record)
    if "dividend_overdue" in card:
        verdict = "Suspended"
    elif not (card.positive("dividend_yield") or "last_dividend" in card):
        verdict = _without_a_yield(card)
    elif company.kind != "stock":
        verdict = "Passed on from its holdings"
        card.notes.append("A fund pays out what its holdings pay, so it has no cover of its own to check.")
    else:
        verdict = _judge(card)
    card.details = {"Verdict": Message(verdict), **record.details}
    return card.answer(DividendQuality, "Dividend quality", verdict=Message(verdict))


def _without_a_yield(card: Scorecard) -> str:
    """A source's silence is not proof that nothing is paid."""
    if (paid := card.first("dividends_paid_ttm", "dividends_paid")) and card.positive(paid):
        said = "The statements show {amount} of dividends paid. They may have stopped, or be on preferred shares."
        card.note(said, amount=card[paid])
        return NO_VERDICT
    return NO_VERDICT if card.company.kind in ("fund", "index") else "No dividend"


def _judge(card: Scorecard) -> str:
    _cover(card)
    if not card.is_lender:
        card.check("net_debt_to_ebitda")
    card.check("dividend_cuts")
    card.check("dividend_growth")
    _history(card)
    card.carry_cautions(
        card.statements.model_copy(update={"gaps": [] if card.statements.facts else card.statements.gaps})
    )
    if (card.value("dividend_yield") or 0) >= SUSPECT_YIELD:
        card.note("A yield of {dividend_yield} often means that the market expects a cut.")
    verdict = dividend_safety(card.grades)
    if verdict == NO_VERDICT:
        card.gaps.append("No cover: the statements do not give the dividends paid beside profit or cash flow.")
    return verdict


def _cover(card: Scorecard) -> None:
    if card.is_property_trust:
        period = card.newest("dividends_paid", "net_income", "depreciation")
        gains = f" - gain_on_property_sales{period}" if f"gain_on_property_sales{period}" in card else ""
        formula = f"net_income{period} + depreciation{period}{gains}"
        card.derive("funds_from_operations", formula, card.statements.currency or "", "Funds from operations")
        _payout(
            card, "ffo_payout", f"dividends_paid{period}", "funds_from_operations", "Payout of funds from operations"
        )
        card.notes.append("A property trust is judged by funds from operations, since depreciation hides its profit.")
        return
    period = card.newest("dividends_paid", "net_income")
    _payout(card, "earnings_payout", f"dividends_paid{period}", f"net_income{period}", "Payout of profit")
    if "earnings_payout" not in card.grades and card.positive("dividend_yield", "pe_ratio"):
        card.derive("earnings_payout", "dividend_yield * pe_ratio", FRACTION, "Payout of profit")
        card.check("earnings_payout")
    # A utility borrows to build by design, and earns a set return on it, so its free cash flow is rarely positive.
    by_profit = card.is_lender or card.company.sector == "Utilities"
    if by_profit:
        card.notes.append("Free cash flow says little about a bank, a lender or a utility, so cover is by profit.")
    else:
        period = card.newest("dividends_paid", "free_cash_flow")
        _payout(card, "cash_payout", f"dividends_paid{period}", f"free_cash_flow{period}", "Payout of free cash flow")
    line, name = ("net_income", "Profit") if by_profit else ("free_cash_flow", "Free cash flow")
    for total, part, label in (("paid_3y", "dividends_paid", "Dividends paid"), ("earned_3y", line, name)):
        formula = " + ".join(part + year for year in LASTING_YEARS)
        summed = Message("{label} over three years", label=Message(label))
        card.derive(total, formula, card.statements.currency or "", summed)
    lasting = "Payout of profit over three years" if by_profit else "Payout of free cash flow over three years"
    _payout(card, "lasting_payout", "paid_3y", "earned_3y", lasting)


def _payout(card: Scorecard, name: str, paid: str, earned: str, label: str) -> None:
    if not (card.positive(paid) and earned in card):
        return
    if card.positive(earned):
        card.derive(name, f"{paid} / {earned}", FRACTION, label)
        card.check(name)
    else:
        card.fail(name, earned)


def _history(card: Scorecard) -> None:
    lines = {"dividends_paid": "Dividends paid", "net_income": "Net income"}
    lines |= {} if card.is_lender else {"free_cash_flow": "Free cash flow"}
    rows = [
        [card[f"dividends_paid{year}"].as_of.isoformat(), *(card.cell(line + year) for line in lines)]
        for year in LASTING_YEARS
        if f"dividends_paid{year}" in card
    ]
    card.table("Paid and earned", ["Year to", *lines.values()], rows)
