"""The lines of a company's statements, by fact id. Costs and payments are positive."""

from dataclasses import dataclass
from typing import Literal

Statement = Literal["income", "balance", "cash_flow"]


@dataclass(frozen=True)
class Line:
    """One line of a statement."""

    label: str
    measure: Literal["money", "per_share", "shares"] = "money"
    assembled: bool = False
    """Filings have no one tag for it. A sum of tags can miss a part, so the provider's figure has to confirm it."""
    comparable: bool = True
    """Whether providers mean the same by it, so that a difference from the filing is worth showing."""


INCOME = {
    "revenue": Line("Revenue"),
    "gross_profit": Line("Gross profit", assembled=True),
    "selling_and_admin": Line("Selling and administrative expense", assembled=True),
    "operating_income": Line("Operating income"),
    "interest_expense": Line("Interest expense", assembled=True),
    "pretax_income": Line("Pre-tax income"),
    "income_tax": Line("Income tax"),
    "net_income": Line("Net income"),
    "normalized_income": Line("Income before unusual items"),
    "eps_diluted": Line("Diluted earnings per share", "per_share"),
    "diluted_shares": Line("Diluted shares", "shares"),
}

BALANCE = {
    "cash": Line("Cash and short-term investments", assembled=True),
    "receivables": Line("Receivables"),
    "current_assets": Line("Current assets"),
    "fixed_assets": Line("Property, plant and equipment", comparable=False),  # some add leased assets
    "long_term_investments": Line("Long-term investments", assembled=True),
    "total_assets": Line("Total assets"),
    "current_liabilities": Line("Current liabilities"),
    "long_term_debt": Line("Long-term debt", assembled=True),
    "lease_liabilities": Line("Lease liabilities within debt", assembled=True),
    "total_debt": Line("Total debt", assembled=True),
    "total_liabilities": Line("Total liabilities", assembled=True),
    "minority_interest": Line("Minority interest", assembled=True),
    "preferred_stock": Line("Preferred stock", assembled=True),
    "retained_earnings": Line("Retained earnings"),
    "equity": Line("Common equity"),
    "shares_outstanding": Line("Shares outstanding", "shares", assembled=True),
}

CASH_FLOW = {
    "depreciation": Line("Depreciation and amortisation", assembled=True),
    "stock_compensation": Line("Stock compensation"),
    "gain_on_property_sales": Line("Gain on property sales"),
    "operating_cash_flow": Line("Operating cash flow"),
    "capital_expenditure": Line("Capital expenditure", assembled=True),
    "dividends_paid": Line("Dividends paid"),
    "buybacks": Line("Share buybacks"),
    "investing_cash_flow": Line("Investing cash flow"),
    "financing_cash_flow": Line("Financing cash flow"),
}

FLOWS = INCOME | CASH_FLOW
LINES = FLOWS | BALANCE
CHECKING = {"cost_of_revenue": Line("Cost of revenue"), "total_equity": Line("Total equity")}
"""These only check the sums of the others. Total equity counts minorities and preferred stock."""
STATEMENTS: dict[Statement, dict[str, Line]] = {"income": INCOME, "balance": BALANCE, "cash_flow": CASH_FLOW}
