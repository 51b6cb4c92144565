"""A faulty price history gives its control's figures, or withholds them. A real event is left alone."""

import csv
import gzip
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from advisor_core.errors import SuspectData
from advisor_core.market.checks.reading import is_spin_off, read_history
from advisor_core.market.records import PriceSeries
from data_analyst.security import analyze, get_stock_price
from tests.support.recordings import MARKET
from tests.support.standin.companies import LAST_DAY, company, priced, walk, weekdays
from tests.support.standin.yahoo import seconds

MEASURES = ("price", "return_1y", "return_5y", "volatility", "max_drawdown", "high_52w", "low_52w")
DAYS = [str(day) for day in weekdays(800)]


def feed(closes=None, dividends=None, splits=None, quote=None, adjusted=None):
    """A feed's reply. The quote is the sound series' last close, unless another is given."""
    sound = walk("CHECKED", 60, days=len(DAYS))
    closes = closes(list(sound)) if closes else sound
    price, day = quote or (sound[-1], DAYS[-1])
    return {
        **{"currency": "USD", "dates": DAYS[: len(closes)], "closes": closes, "adjusted": adjusted or closes},
        **{"volumes": [1e6] * len(closes), "dividends": dividends or {}, "splits": splits or {}},
        "quote": {"price": price, "time": f"{day}T16:00:00-05:00", "in_session": False},
    }


def times(factor, start=0, end=None):
    def change(closes):
        closes[start:end] = [close * factor for close in closes[start:end]]
        return closes

    return change


def read(raw):
    return read_history(PriceSeries(**raw), "TEST", "A source")


def causes(history):
    return [message.cause for message in history.caveats()]


SOUND = walk("CHECKED", 60, days=len(DAYS))
quickly = settings(max_examples=30)


@quickly
@given(st.sampled_from([1.5, 2, 3, 4, 7, 20, 1 / 5, 1 / 30]), st.integers(20, 790), st.integers(-5, 5), st.booleans())
def test_a_split_that_was_left_out_or_applied_twice_is_applied_once(ratio, at, days_off, twice):
    history = read(feed(times(1 / ratio if twice else ratio, end=at + days_off), splits={DAYS[at]: ratio}))
    assert (list(history.closes), causes(history)) == (pytest.approx(SOUND), ["repaired"])


@quickly
@given(st.sampled_from([10, 100, 1000, 0.1, 0.01, 0.001]), st.integers(1, 799), st.sampled_from([1, 2, 9, 200]))
def test_closes_on_another_scale_are_put_back_wherever_they_are(factor, at, count):
    history = read(feed(times(factor, at, at + count)))
    assert (list(history.closes), causes(history)) == (pytest.approx(SOUND), ["repaired"])


@quickly
@given(st.sampled_from([1.7, 2.5, 4, 37, 150, 0.6, 0.04]), st.integers(1, 799), st.integers(1, 5))
def test_wild_closes_of_any_other_size_are_left_out(factor, at, count):
    history = read(feed(times(factor, at, at + count)))
    sound = dict(zip(DAYS, SOUND, strict=True))
    assert list(history.closes) == pytest.approx([sound[str(day)] for day in history.dates])
    assert (str(history.dates[-1]), causes(history)) == (DAYS[-1], ["repaired"])


@quickly
@given(st.sampled_from([0.7, 0.5, 0.25, 0.1, 1.6, 3]), st.integers(11, 799))
def test_a_real_crash_or_takeover_is_left_alone(factor, at):
    raw = feed(times(factor, at), quote=(SOUND[-1] * factor, DAYS[-1]))
    assert (list(read(raw).closes), causes(read(raw))) == (pytest.approx(raw["closes"]), [])


@pytest.mark.parametrize("factors", [(5, 0.2), (6, 3), (100, 30)])
def test_neighbouring_closes_that_are_wild_in_different_ways_are_left_out(factors):
    history = read(feed(lambda closes: times(factors[1], 401, 402)(times(factors[0], 400, 401)(closes))))
    assert list(history.closes) == pytest.approx(SOUND[:400] + SOUND[402:])


@pytest.mark.parametrize(("factor", "start", "end"), [(7, 400, 430), (0.3, 100, 150), (100, 0, 3)])
def test_a_long_or_an_opening_run_on_another_scale_is_put_back(factor, start, end):
    assert list(read(feed(times(factor, start, end))).closes) == pytest.approx(SOUND, rel=0.03)


def test_a_small_split_that_was_left_out_shows_on_its_own_day():
    assert list(read(feed(times(1.1, end=400), splits={DAYS[400]: 1.1})).closes) == pytest.approx(SOUND)
    assert causes(read(feed(splits=dict.fromkeys(DAYS[5::10], 1.05)))) == []


@pytest.mark.parametrize("factor", [0.88, 1.12])
def test_the_quote_corrects_a_last_close_that_is_a_little_off(factor):
    assert list(read(feed(times(factor, 799))).closes) == pytest.approx(SOUND)


def test_a_squeeze_on_heavy_trading_is_left_alone():
    raw = feed(times(2.4, 400, 402))
    raw["volumes"][400] = 4e7
    assert causes(read(raw)) == []


def test_a_lasting_hundredfold_step_withholds_what_came_before():
    history = read(feed(times(100, end=500)))
    assert (str(history.dates[0]), causes(history)) == (DAYS[500], ["suspect"])


def test_a_quote_that_the_whole_history_contradicts_gives_no_price():
    with pytest.raises(SuspectData, match="disagree"):
        read(feed(times(100)))


def test_a_quote_a_day_newer_than_the_closes_is_the_latest_price():
    history = read(feed(lambda closes: closes[:-1]))
    assert (list(history.closes), causes(history)) == (pytest.approx(SOUND), [])


def quarterly(**odd):
    return {DAYS[at]: odd.get(f"at{at}", 0.3) for at in range(30, 800, 63)}


def adjusted_for(closes, dividends):
    record = priced("X", "X", closes, dividends=dividends)
    return [bar[6] for bar in record["bars"]]


@pytest.mark.parametrize("slip", [10, 20, 47, 100, 1000])
def test_a_dividend_on_another_scale_that_the_price_ignores_is_corrected(slip):
    history = read(feed(dividends=quarterly(at408=0.3 * slip), adjusted=adjusted_for(SOUND, quarterly())))
    assert list(history.dividends.values()) == pytest.approx([0.3] * 13)
    assert list(history.adjusted) == pytest.approx(adjusted_for(SOUND, quarterly()))


def test_a_huge_dividend_with_no_clear_repair_withholds_what_came_before():
    history = read(feed(dividends=quarterly(at408=14), adjusted=adjusted_for(SOUND, quarterly(at408=14)))).sound()
    assert (str(history.dates[0]), causes(history)) == (DAYS[408], ["suspect"])


@pytest.mark.parametrize("amount", [3, 14, 30])
def test_a_special_dividend_that_the_price_falls_by_is_left_alone(amount):
    kept = 1 - amount / SOUND[407]
    closes, paid = times(kept, 408)(list(SOUND)), quarterly(at408=amount)
    raw = feed(lambda _: closes, paid, quote=(closes[-1], DAYS[-1]), adjusted=adjusted_for(closes, paid))
    assert (read(raw).dividends[date.fromisoformat(DAYS[408])], causes(read(raw))) == (amount, [])


def test_adjusted_closes_that_miss_the_dividends_are_worked_out_again():
    history = read(feed(dividends=quarterly()))
    assert (list(history.adjusted), causes(history)) == (pytest.approx(adjusted_for(SOUND, quarterly())), ["repaired"])


def test_a_payout_that_only_the_adjusted_closes_know_is_kept_where_the_price_shows_it():
    closes = times(0.9, 408)(list(SOUND))
    adjusted = adjusted_for(closes, quarterly(at408=0.1 * SOUND[407]))
    history = read(feed(lambda _: closes, quarterly(), quote=(closes[-1], DAYS[-1]), adjusted=adjusted))
    assert (list(history.adjusted), causes(history)) == (pytest.approx(adjusted), [])


@pytest.mark.parametrize("ratio", [1.196, 1.281, 1.046, 1.253, 2.376])
def test_an_odd_ratio_is_a_spin_off(ratio):
    assert is_spin_off(ratio)
    assert not any(map(is_spin_off, [2, 3 / 2, 5 / 4, 4 / 3, 20, 1.05, 1.1, 1 / 8, 13 / 14]))


def rows(name):
    with gzip.open(MARKET / "glitches" / f"{name}.csv.gz", "rt") as file:
        found = [(next(iter(row.values())), row) for row in csv.DictReader(file)]
    return {day[:10]: row for day, row in sorted(found, key=lambda pair: pair[0]) if row["Close"]}


@pytest.mark.recordings
@pytest.mark.parametrize("lists_gains", [True, False])
@pytest.mark.parametrize("name", ["1398-HK-1d-bad-div", "4063-T-1d-bad-stock-split", "JENYX-1d-cg-double-count"])
def test_a_real_glitch_comes_out_as_its_published_repair(name, lists_gains):
    faulty, fixed = rows(name), rows(f"{name}-fixed")

    def column(title, days=faulty):
        return [float(row.get(title) or 0) for row in days.values()]

    def events(title):
        return {day: value for day, value in zip(faulty, column(title), strict=True) if value}

    raw = {"currency": "USD", "dates": list(faulty), "closes": column("Close"), "adjusted": column("Adj Close")}
    raw |= {"volumes": column("Volume"), "dividends": events("Dividends"), "splits": events("Stock Splits")}
    history = read(raw | {"capital_gains": events("Capital Gains") if lists_gains else {}})
    assert list(history.closes) == pytest.approx(column("Close", fixed), rel=1e-4)
    assert list(history.adjusted) == pytest.approx(column("Adj Close", fixed), rel=0.01)
    assert causes(history) == ["repaired"]


def scaled(record, factor, last="9"):
    bars = [[day, *(p * factor for p in rest[:4]), rest[4], rest[5] * factor] for day, *rest in record["bars"]]
    return record | {"bars": [new if new[0] <= last else old for old, new in zip(record["bars"], bars, strict=True)]}


@pytest.mark.parametrize(("currency", "price"), [("GBp", 6000), ("JPY", 60)])
async def test_a_repair_gives_the_controls_brief_and_is_told_each_time(standin, currency, price):
    control = company("GOOD", currency=currency, price=price)
    standin.add(control, scaled(control, 4, "2025-10-31") | {"symbol": "BAD", "splits": {"2025-11-03": 4}})
    expected = await analyze("GOOD")
    for brief in (await analyze("BAD"), await analyze("BAD")):
        assert [brief.facts[i].value for i in MEASURES] == pytest.approx([expected.facts[i].value for i in MEASURES])
        assert "repaired" in {caveat.cause for caveat in brief.caveats}


async def test_closes_that_stop_long_before_the_quote_give_its_price_and_nothing_else(standin):
    record = company("LAGS")
    record["bars"] = [bar for bar in record["bars"] if bar[0] < "2025-06"]
    record["quote"] |= {"regularMarketPrice": 60.0, "regularMarketTime": seconds(str(LAST_DAY)) + 21 * 3600}
    brief = await analyze(standin.add(record))
    assert {i: brief.facts[i].value for i in MEASURES if i in brief.facts} == {"price": 60}
    assert [caveat.source for caveat in brief.caveats if caveat.cause == "suspect"] == ["Yahoo Finance"]
    earlier = await analyze("LAGS", as_of=date(2025, 3, 3))
    assert ("volatility" in earlier.facts, "suspect" in {caveat.cause for caveat in earlier.caveats}) == (True, False)


async def test_a_trade_during_the_day_is_the_price_and_no_close(standin):
    record = company("LIVE")
    record["bars"][-1][1:5] = [200.0] * 4
    record["bars"][-1][6] = 200.0
    record["quote"]["regularMarketTime"] = seconds(str(LAST_DAY)) + 16 * 3600 + 300
    brief, prices = await analyze(standin.add(record)), await get_stock_price("LIVE")
    assert (brief.facts["price"].value, prices.facts["price"].value) == (200, 200)
    assert "a trade at 11:05" in brief.facts["price"].source
    assert max(brief.facts["high_52w"].value, *prices.closes) < 100
    assert (await analyze("LIVE", as_of=LAST_DAY)).facts["price"].as_of == LAST_DAY - timedelta(1)
