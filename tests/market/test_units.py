from datetime import date

import pytest
from pytest import approx

from advisor_core.errors import UnknownTicker
from advisor_core.market.market import Market, market_for
from advisor_core.market.providers.demo import TICKERS
from tests.support.recordings import recording

MINOR_UNITS = pytest.mark.parametrize(
    ("symbol", "currency"), [("PENCE.L", "GBP"), ("CENTS.JO", "ZAR"), ("AGORA.TA", "ILS")]
)


@MINOR_UNITS
async def test_a_quote_in_minor_units_is_given_in_major_ones(invented, symbol, currency):
    listing = await Market().listing(symbol)  # quoted at 1250, with a target of 1500 and a book value of 5
    assert (listing.currency, listing.price, listing.consensus.mean) == (currency, 12.5, 15)
    assert (listing.market_cap, listing.price_to_book) == (5e9, 2.5)


@MINOR_UNITS
async def test_a_history_in_minor_units_counts_its_dividends_in_full(invented, symbol, currency):
    history = await Market().history(symbol)
    assert (history.currency, history.closes[-1], history.dividends) == (currency, 12.5, {date(2026, 1, 15): 0.25})
    assert (history.adjusted[0], history.adjusted[-1]) == approx((12.25, 12.5))


async def test_days_quoted_in_pounds_among_pence_are_put_right(invented):
    history = await Market().history("SLIP.L")
    assert history.closes[[0, 60, 61, 62, -1]] == approx([6, 6.1, 6.2, 6.3, 6.4])
    assert history.adjusted == approx(history.closes)


async def test_percentages_become_fractions_and_infinity_becomes_nothing(yahoo):
    apple, bp = await Market().listing("AAPL"), await Market().listing("BP.L")
    assert apple.dividend_yield == approx(0.0038)
    assert (bp.price, bp.currency, bp.statement_currency, bp.pe_ratio) == (approx(4.743), "GBP", "USD", None)


async def test_price_to_book_never_mixes_units(yahoo):
    assert (await Market().listing("OCDO.L")).price_to_book == approx(1.85, abs=0.01)  # Yahoo says 185
    assert (await Market().listing("BABA")).price_to_book is None  # Yahoo divides dollars by yuan


async def test_a_history_has_the_recorded_days_dividends_and_splits(yahoo):
    citi, recorded = await Market().history("C"), recording("C")
    assert [str(day) for day in citi.dates] == [bar[0] for bar in recorded["bars"]]
    assert citi.adjusted == approx([bar[6] for bar in recorded["bars"]], rel=1e-6)
    assert {str(day): paid for day, paid in citi.dividends.items()} == approx(recorded["dividends"])
    assert (await Market().history("NVDA")).splits[date(2024, 6, 10)] == 10


async def test_a_history_cut_at_a_weekend_ends_on_the_friday(yahoo):
    cut = (await Market().history("C")).until(date(2024, 3, 3))
    assert (cut.dates[-1], max(cut.dividends)) == (date(2024, 3, 1), date(2024, 2, 2))


async def test_what_a_security_does_not_have_is_empty(invented):
    market = Market()
    assert await market.statements("SPY") == []
    assert (await market.fund("TOLV")).holdings == []
    assert (await market.ratings("UNRATED")).changes == []
    assert await market.history_if_any("ZZZZQ") is None


@pytest.mark.parametrize("symbol", TICKERS)
async def test_the_demo_needs_no_source_and_says_that_it_is_fictional(symbol):
    market = market_for(symbol)
    listing = await market.listing(symbol)
    assert "fictional" in listing.name
    assert (await market.history(symbol)).closes[-1] == listing.price


async def test_the_demo_never_answers_for_a_real_ticker(monkeypatch):
    monkeypatch.setenv("ADVISOR_DEMO", "1")
    with pytest.raises(UnknownTicker, match="not in the demo"):
        await market_for("AAPL").listing("AAPL")


async def test_a_multiple_that_implies_more_ebitda_than_revenue_is_dropped(yahoo):
    assert (await Market().listing("AVGO")).ev_to_ebitda is None  # Yahoo says 4.7, at 23 times revenue
    assert (await Market().listing("V")).ev_to_ebitda == approx(20.767)  # a margin of 71%, and true
