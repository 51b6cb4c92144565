"""Each score against a published worked example.

- Altman's Z, Z′ and Z″ for Kodak (2011) and Sears (January 2017), and Beneish's M for the invented Meridian Systems,
  are from the forensic accounting series in https://github.com/hieptran1812/my-website.
- Piotroski's F for Aurotek is from https://platform.insiderpie.de/companies/aurotek-corporation/f-score.
"""

from datetime import date

import pytest

from advisor_core.facts import FactSheet
from financial_analyst import scores
from financial_analyst.skills import analyze
from tests.support.standin.companies import company


def sheet_of(**lines):
    """From each line's values, newest first."""
    sheet = FactSheet()
    for line, years in lines.items():
        for back, value in enumerate(years if isinstance(years, tuple) else (years,)):
            sheet.record(f"{line}_prev{back}" if back else line, value, "USD", date(2020 - back, 12, 31), "example")
    return sheet


KODAK_2011 = {
    "total_assets": 4_678,
    "current_assets": 2_703,
    "current_liabilities": 2_150,
    "total_liabilities": 7_028,
    "retained_earnings": 4_071,
    "operating_income": -600,
    "revenue": 6_022,
    "equity_market_value": 168,
}


@pytest.mark.parametrize(
    ("model", "published"), [(scores.ALTMAN_Z, 2.24), (scores.ALTMAN_Z_BOOK, 1.57), (scores.ALTMAN_Z_SERVICES, 2.40)]
)
def test_altmans_three_models_on_kodak(model, published):
    score = scores.altman_z(sheet_of(**KODAK_2011), model)
    assert (score, model.zone(score)) == (pytest.approx(published, abs=0.005), "grey")


def test_altmans_model_for_non_manufacturers_on_sears():
    sears = sheet_of(
        total_assets=9_362,
        current_assets=4_996,
        current_liabilities=4_681,
        total_liabilities=13_186,
        retained_earnings=-5_512,
        operating_income=-1_978,
    )
    score = scores.altman_z(sears, scores.ALTMAN_Z_SERVICES)
    assert (score, scores.ALTMAN_Z_SERVICES.zone(score)) == (pytest.approx(-3.42, abs=0.01), "distress")


MERIDIAN = {
    "revenue": (1_040, 800),
    "gross_profit": (1_040 - 655.2, 800 - 480),
    "selling_and_admin": (208, 152),
    "depreciation": (33, 36),
    "net_income": 92,
    "operating_cash_flow": 15,
    "receivables": (228.8, 137),
    "current_assets": (585, 450),
    "fixed_assets": (330, 300),
    "total_assets": (1_300, 1_000),
    "current_liabilities": (262, 220),
    "long_term_debt": (546 - 262, 380 - 220),  # the example gives only the sum that the leverage index uses
}


def test_beneish_on_the_worked_example():
    sheet = sheet_of(**MERIDIAN)
    assert scores.beneish_m(sheet) == pytest.approx(-1.579, abs=0.001)
    published = {"dsri": 1.285, "gmi": 1.081, "aqi": 1.185, "sgi": 1.3, "depi": 1.179, "sgai": 1.053, "lvgi": 1.105}
    assert {index: sheet.value(f"beneish_{index}") for index in published} == pytest.approx(published, abs=0.0005)


@pytest.mark.parametrize("change", [{"receivables": 228.8}, {"receivables": (228.8, 0)}, {"gross_profit": (-5, 320)}])
def test_a_score_with_a_missing_or_undefined_part_leaves_nothing(change):
    sheet = sheet_of(**MERIDIAN | change)
    assert scores.beneish_m(sheet) is None
    assert not [fact_id for fact_id in sheet if fact_id.startswith("beneish")]


@pytest.mark.parametrize(
    ("roa", "cash_return", "leverage", "liquidity", "margin", "turnover", "published"),
    [
        ((4.3, 9.6), 5.5, (1.1, 0.1), (318.8, 269.8), (30.6, 29.7), (53.5, 82.1), (3, 2, 1)),  # March 2024: 6
        ((6.2, 5.4), -5.5, (2.7, 1.0), (203.5, 311.1), (26.6, 30.5), (90.1, 56.9), (2, 1, 1)),  # June 2025: 4
        ((-0.4, 2.6), 8.9, (0.1, 19.3), (119.4, 153.8), (20.1, 22.4), (67.1, 69.2), (2, 2, 0)),  # September 2012: 4
        ((4.3, 11.3), 9.5, (0.0, 1.6), (433.1, 384.3), (31.5, 29.4), (53.3, 95.2), (3, 3, 1)),  # December 2023: 7
    ],
)
def test_piotroski_on_aurotek(roa, cash_return, leverage, liquidity, margin, turnover, published):
    """The example gives percentages, so the statements are rebuilt from them, on assets that halve or double."""
    assets, opening, average = (100, 200, 100), (200, 100), (150, 150)

    def of(percents, bases):
        return tuple(percent / 100 * base for percent, base in zip(percents, bases, strict=True))

    sheet = sheet_of(
        total_assets=assets,
        net_income=of(roa, opening),
        operating_cash_flow=cash_return / 100 * opening[0],
        long_term_debt=of(leverage, average),
        current_assets=of(liquidity, (10, 20)),
        current_liabilities=(10, 20),
        diluted_shares=(50, 50),
        revenue=of(turnover, opening),
        gross_profit=of(margin, of(turnover, opening)),
    )
    assert scores.piotroski_f(sheet) == sum(published)
    assert tuple(sheet.value(f"piotroski_{group}") for group in ("profitability", "funding", "efficiency")) == published


@pytest.mark.parametrize(
    ("symbol", "as_of", "model"),
    [
        ("VELM", None, scores.ALTMAN_Z),
        ("VELM", date(2024, 1, 2), scores.ALTMAN_Z_BOOK),
        ("TOLV", None, scores.ALTMAN_Z_SERVICES),
    ],
)
async def test_the_altman_model_fits_the_company(standin, symbol, as_of, model):
    assert model.name in (await analyze(symbol, as_of)).text()


async def test_a_utility_has_no_altman_score(standin):
    answer = await analyze(standin.add(company("GRID", sector="Utilities", industry="Utilities - Regulated Electric")))
    assert (answer.altman_zone, "altman_z" in answer.facts) == (None, False)
    assert any("does not fit utilities" in gap for gap in answer.gaps)
