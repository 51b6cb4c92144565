"""The SEC's company facts, reduced to the statement lines that the analyst reads."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import NamedTuple

import msgspec

from advisor_core.briefs.financials import Filing
from advisor_core.facts import finite
from advisor_core.market.lines import BALANCE, LINES
from advisor_core.units import is_currency
from financial_analyst.books import DAYS_A_MONTH, SAME_PERIOD_DAYS, TOLERANCE, Period
from financial_analyst.sec import tags
from financial_analyst.sec.filings import Entry, Filings, PerShare, find_splits

_TAXONOMIES = ("us-gaap", "ifrs-full")
# Proxy statements and prospectuses repeat some figures, unaudited and often at the wrong scale.
_FORMS = ("10-K", "10-Q", "20-F", "40-F", "6-K", "8-K")
_BALANCE_SHEET_TOTALS = ("LiabilitiesAndStockholdersEquity", "Assets")
_ARCHIVE = "https://www.sec.gov/Archives/edgar/data"

Tagged = dict[Period, dict[str, float]]
Parts = dict[str, float]


class _Report(NamedTuple):
    filed: str
    accession: str
    form: str

    def as_filing(self, cik: int) -> Filing:
        link = f"{_ARCHIVE}/{cik}/{self.accession.replace('-', '')}/{self.accession}-index.htm"
        return Filing(form=self.form, date=date.fromisoformat(self.filed), link=link)


class _Row(msgspec.Struct, gc=False):
    end: str
    val: float | str | None
    accn: str
    form: str
    filed: str
    start: str | None = None


class _Concept(msgspec.Struct):
    units: dict[str, list[_Row]]


_Taxonomy = dict[str, msgspec.Raw]
"""By tag, unparsed. Most of the megabytes are tags that no line reads, and the rest are parsed one at a time."""


class _Document(msgspec.Struct, rename="camel"):
    facts: dict[str, _Taxonomy]
    entity_name: str | None = None


def reduce(body: bytes | bytearray, cik: int) -> Filings | None:
    """The company's statements, or None if it files none, as a fund or an unlisted ADR does not."""
    document = msgspec.json.decode(body, type=_Document)
    taxonomies = [document.facts.get(name, {}) for name in _TAXONOMIES]
    if not (currency := _currency(taxonomies)):
        return None
    by_report = _by_report(taxonomies, currency)
    reports = sorted(by_report)
    filings = [report.as_filing(cik) for report in reports]
    contents = [by_report[report] for report in reports]
    entries = [entry for line in tags.RECIPES for entry in _entries(line, contents)]
    return Filings(
        name=document.entity_name or f"CIK {cik}",
        currency=currency,
        reports=filings,
        entries=sorted(entries, key=lambda entry: entry.filing),
        splits=find_splits(_per_share_restatements(filings, contents)),
    )


def _units(concept: msgspec.Raw) -> dict[str, list[_Row]]:
    return msgspec.json.decode(concept, type=_Concept).units


def _currency(taxonomies: list[_Taxonomy]) -> str | None:
    """That of the newest filing. A translation into dollars for convenience covers only one of its periods."""
    counts = Counter(
        (row.filed, unit)
        for taxonomy in taxonomies
        for line in ("revenue", "net_income", "total_assets")
        for tag in tags.tags_of(line) & taxonomy.keys()
        for unit, rows in _units(taxonomy[tag]).items()
        for row in rows
        if is_currency(unit) and row.form.startswith(_FORMS)
    )
    return max(counts, key=lambda key: (key[0], counts[key], key[1] != "USD"))[1] if counts else None


def _by_report(taxonomies: list[_Taxonomy], currency: str) -> dict[_Report, Tagged]:
    units = {"money": currency, "per_share": f"{currency}/shares", "shares": "shares"}
    wanted = {tag: units[LINES[line].measure] for line in tags.RECIPES for tag in tags.tags_of(line)}
    reports: dict[_Report, Tagged] = defaultdict(dict)
    for taxonomy in taxonomies:
        for tag in wanted.keys() & taxonomy.keys():
            for row in _units(taxonomy[tag]).get(wanted[tag], ()):
                form, value, period = row.form, finite(row.val), _period(row.start, row.end)
                if not (period and form.startswith(_FORMS)) or value is None or row.end > row.filed:
                    continue
                # Some quarterly reports, such as Amazon's, add the last twelve months, which are no fiscal year.
                if period.months < 12 or not form.startswith("10-Q"):
                    reports[_Report(row.filed, row.accn, form)].setdefault(period, {})[tag] = value
    return reports


@lru_cache(maxsize=4096)
def _period(start: str | None, end: str) -> Period | None:
    """The period by its dates. A row's own `fy` and `fp` describe the filing, not the figure."""
    last = date.fromisoformat(end)
    if start is None:
        return Period(last, 0)
    days = (last - date.fromisoformat(start)).days
    months = 3 * round(days / DAYS_A_MONTH / 3)
    return Period(last, months) if 3 <= months <= 12 and abs(days - months * DAYS_A_MONTH) <= SAME_PERIOD_DAYS else None


def _entries(line: str, contents: list[Tagged]) -> Iterator[Entry]:
    """The line's first value for each period, and each restatement of it."""
    current: dict[Period, Parts] = {}
    said: dict[Period, dict[str, float]] = defaultdict(dict)
    for index, tagged in enumerate(contents):
        found = _read_report(line, tagged)
        if LINES[line].assembled and _lost_a_part(current, found):
            continue
        for period, parts in found.items():
            before, value = current.get(period), sum(parts.values())
            # A note that repeats a part, or a lesser tag, at its old value does not restate the line.
            is_news = any(said[period].get(tag) != tagged[period][tag] for tag in parts)
            if before is None or (is_news and value != sum(before.values())):
                current[period] = parts
                yield Entry(line, period.end, period.months, value, index, len(parts) > 1)
            said[period].update({tag: tagged[period][tag] for tag in tags.tags_of(line) & tagged[period].keys()})


def _read_report(line: str, tagged: Tagged) -> dict[Period, Parts]:
    periods = _balance_sheets(tagged) if line in BALANCE else [period for period in tagged if period.months]
    some = (period for period in periods if not tags.tags_of(line).isdisjoint(tagged[period]))
    return {period: parts for period in some if (parts := tags.read(line, tagged[period]))}


def _balance_sheets(tagged: Tagged) -> list[Period]:
    """The dates with a whole balance sheet. Other statements quote cash, equity or assets alone for older dates."""
    totals = ([period for period in tagged if total in tagged[period]] for total in _BALANCE_SHEET_TOTALS)
    return next(filter(None, totals), [period for period in tagged if not period.months])


def _lost_a_part(earlier: dict[Period, Parts], found: dict[Period, Parts]) -> bool:
    """Whether a filing moved part of a sum to a tag of the company's own, which company facts do not carry.

    It shows in the filing's figure for an earlier period, which comes out smaller, from fewer tags.
    """
    used = {tag for parts in found.values() for tag in parts}
    return any(
        parts.keys() < before.keys()
        and not before.keys() <= used
        and sum(parts.values()) < (1 - TOLERANCE) * sum(before.values())
        for period, parts in found.items()
        if (before := earlier.get(period))
    )


def _per_share_restatements(filings: list[Filing], contents: list[Tagged]) -> Iterator[tuple[PerShare, PerShare]]:
    """What each filing said of a period's shares and EPS, beside what the one before it had said."""
    last: dict[Period, PerShare] = {}
    for filing, tagged in zip(filings, contents, strict=True):
        shares, earnings = _read_report("diluted_shares", tagged), _read_report("eps_diluted", tagged)
        for period in sorted(shares.keys() & earnings.keys()):
            said = PerShare(filing.date, sum(shares[period].values()), sum(earnings[period].values()))
            if period in last:
                yield last[period], said
            last[period] = said
