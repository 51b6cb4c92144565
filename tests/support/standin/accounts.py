"""An invented company's books, and what Yahoo and the SEC would each show of them."""

import math
from dataclasses import dataclass, field
from datetime import date, timedelta

from tests.support.standin.sec import document

SEASONS = (0.22, 0.24, 0.26, 0.28)
"""Each quarter's part of its fiscal year."""
TAX = 0.2
DAYS_TO_FILE = {"10-Q": 35, "10-K": 50, "20-F": 50}

# Yahoo's name for a line, and its tag in a filing.
INCOME = {
    "TotalRevenue": "Revenues",
    "CostOfRevenue": "CostOfRevenue",
    "GrossProfit": "GrossProfit",
    "SellingGeneralAndAdministration": "SellingGeneralAndAdministrativeExpense",
    "OperatingIncome": "OperatingIncomeLoss",
    "InterestExpense": "InterestExpense",
    "PretaxIncome": ("IncomeLossFromContinuingOperationsBeforeIncomeTaxesExtraordinaryItemsNoncontrollingInterest"),
    "TaxProvision": "IncomeTaxExpenseBenefit",
    "NetIncome": "NetIncomeLoss",
    "DilutedEPS": "EarningsPerShareDiluted",
    "DilutedAverageShares": "WeightedAverageNumberOfDilutedSharesOutstanding",
}
CASH_FLOW = {
    "ReconciledDepreciation": "DepreciationDepletionAndAmortization",
    "StockBasedCompensation": "ShareBasedCompensation",
    "OperatingCashFlow": "NetCashProvidedByUsedInOperatingActivities",
    "CapitalExpenditure": "PaymentsToAcquirePropertyPlantAndEquipment",
    "CashDividendsPaid": "PaymentsOfDividends",
}
BALANCE = {
    "CashAndCashEquivalents": "CashAndCashEquivalentsAtCarryingValue",
    "AccountsReceivable": "AccountsReceivableNetCurrent",
    "CurrentAssets": "AssetsCurrent",
    "NetPPE": "PropertyPlantAndEquipmentNet",
    "TotalAssets": "Assets",
    "CurrentLiabilities": "LiabilitiesCurrent",
    "LongTermDebt": "LongTermDebtNoncurrent",
    "TotalLiabilitiesNetMinorityInterest": "Liabilities",
    "RetainedEarnings": "RetainedEarningsAccumulatedDeficit",
    "StockholdersEquity": "StockholdersEquity",
    "OrdinarySharesNumber": "CommonStockSharesOutstanding",
}
_NOT_AT_A_BANK = {
    *("CostOfRevenue", "GrossProfit", "OperatingIncome", "AccountsReceivable", "CurrentAssets", "CurrentLiabilities")
}


@dataclass(frozen=True)
class Accounts:
    """Ten fiscal years to 2025, and the quarters since. Every line is a fixed part of a revenue that grows evenly."""

    revenue: float = 5e9
    """Of the fiscal year that ends in 2025."""
    growth: float = 0.06
    margin: float = 0.2
    """Operating income over revenue. Interest takes 0.01 more, and tax a fifth of the rest."""
    shares: float = 2e8
    """As they trade today."""
    payout: float = 0.05
    """Dividends over revenue."""
    year_ends_in: int = 12
    bank: bool = False
    splits: dict = field(default_factory=dict)

    def end(self, year, quarter=4):
        """The last day of a fiscal year's quarter. Quarter 0 is the end of the year before."""
        later, month = divmod(self.year_ends_in - 12 + 3 * quarter, 12)
        return date(year + later, month + 1, 1) - timedelta(1)

    def _sales(self, year):
        return self.revenue * (1 + self.growth) ** (year - 2025)

    def _lines(self, parts, sales):
        kept = parts.keys() - _NOT_AT_A_BANK if self.bank else parts
        return {line: round(part * sales) for line, part in parts.items() if line in kept}

    def flows(self, year, first=1, last=4):
        """The income and the cash flow of these quarters."""
        pretax = self.margin - 0.01
        net = pretax * (1 - TAX)
        parts = {"TotalRevenue": 1, "CostOfRevenue": 0.75 - self.margin, "GrossProfit": 0.25 + self.margin}
        parts |= {"SellingGeneralAndAdministration": 0.25, "OperatingIncome": self.margin, "InterestExpense": 0.01}
        parts |= {"PretaxIncome": pretax, "TaxProvision": pretax * TAX, "NetIncome": net}
        parts |= {"ReconciledDepreciation": 0.04, "StockBasedCompensation": 0.01, "OperatingCashFlow": net + 0.05}
        parts |= {"CapitalExpenditure": -0.05, "CashDividendsPaid": -self.payout}
        quarters = [self._lines(parts, self._sales(year) * season) for season in SEASONS[first - 1 : last]]
        lines = {line: sum(quarter[line] for quarter in quarters) for line in quarters[0]}
        return lines | {"DilutedAverageShares": self.shares, "DilutedEPS": lines["NetIncome"] / self.shares}

    def balance(self, year, quarter=4):
        owed, equity = (15, 1.8) if self.bank else (0.5, 0.7)
        parts = {"CashAndCashEquivalents": 0.15, "AccountsReceivable": 0.12, "CurrentAssets": 0.4, "NetPPE": 0.3}
        parts |= {"CurrentLiabilities": 0.2, "LongTermDebt": 0.2, "TotalLiabilitiesNetMinorityInterest": owed}
        parts |= {"RetainedEarnings": 0.5, "StockholdersEquity": equity, "TotalAssets": owed + equity}
        return self._lines(parts, self._sales(year - 1 + quarter / 4)) | {"OrdinarySharesNumber": self.shares}

    def _quarters(self, until):
        return [(year, n) for year in range(2016, 2027) for n in (1, 2, 3, 4) if self.end(year, n) <= until]

    def at_yahoo(self, until):
        """Four years, five quarters and the trailing twelve months, of the periods that have ended by a day."""
        quarters = self._quarters(until)
        years = [year for year, n in quarters if n == 4][-4:]
        last_four = [self.flows(year, n, n) for year, n in quarters[-4:]]
        trailing = {line: sum(flows[line] for flows in last_four) for line in last_four[0]}
        columns = [
            *(("annual", self.end(year), self.flows(year) | self.balance(year)) for year in years),
            *(("quarterly", self.end(y, n), self.flows(y, n, n) | self.balance(y, n)) for y, n in quarters[-5:]),
            ("trailing", self.end(*quarters[-1]), trailing | {"DilutedAverageShares": self.shares}),
        ]
        statements = {}
        for frequency, day, lines in columns:
            lines["NetIncomeCommonStockholders"] = lines["NormalizedIncome"] = lines["NetIncome"]
            lines["FreeCashFlow"] = lines["OperatingCashFlow"] + lines["CapitalExpenditure"]
            if frequency != "trailing":
                lines |= {"TotalDebt": lines["LongTermDebt"], "CommonStockEquity": lines["StockholdersEquity"]}
            for line, value in lines.items():
                statements.setdefault(frequency + line, {})[str(day)] = value
        return statements

    def at_the_sec(self, until, name, currency, annual_form="10-K", shares_in_one=1):
        """The company facts of all that is filed by a day. One traded share may be several of the filed ones."""
        filings = []
        for year, quarter in self._quarters(until)[11:]:  # the first filing gives the two years before it too
            form = annual_form if quarter == 4 else "10-Q"
            filed = self.end(year, quarter) + timedelta(DAYS_TO_FILE[form])
            if filed <= until and (quarter == 4 or annual_form == "10-K"):
                later_splits = math.prod(ratio for day, ratio in self.splits.items() if day > str(filed))
                periods = self._filed(year, quarter)
                tagged = {period: _tagged(lines, shares_in_one / later_splits) for period, lines in periods.items()}
                filings.append((form, str(filed), tagged))
        return document(*filings, currency=currency, name=name)

    def _filed(self, year, quarter):
        """A report gives the year so far, and a quarterly one adds the quarter's own income."""

        def span(year, first):
            return f"{self.end(year, first - 1) + timedelta(1)} {self.end(year, quarter)}"

        years = range(year - (2 if quarter == 4 else 1), year + 1)
        periods = {span(each, 1): self.flows(each, 1, quarter) for each in years}
        for each in years if quarter in (2, 3) else ():
            periods[span(each, quarter)] = {k: v for k, v in self.flows(each, quarter, quarter).items() if k in INCOME}
        return periods | {str(self.end(*when)): self.balance(*when) for when in ((year - 1, 4), (year, quarter))}


def _tagged(lines, share_basis):
    tags = INCOME | CASH_FLOW | BALANCE

    def filed(line, value):
        if line == "DilutedEPS":
            return round(value / share_basis, 2)
        return value * share_basis if "Shares" in line else -value if tags[line].startswith("Payments") else value

    return {tags[line]: filed(line, value) for line, value in lines.items()}
