"""Every skill about one security, on every recording and in the demo."""

import pytest

from advisor_core.errors import BadInput
from advisor_core.market.market import market_for
from advisor_core.market.providers.demo import TICKERS
from data_analyst.skills import ANALYST
from tests.data_analyst.answers import assert_traceable
from tests.support.recordings import SYMBOLS

FOR_ANY = ("analyze", "get_technical_indicators", "get_dividends")
FOR_STOCKS = ("get_broker_ratings", "get_peers")


async def check(symbol):
    is_stock = (await market_for(symbol).listing(symbol)).kind == "stock"
    for name in FOR_ANY + FOR_STOCKS:
        if is_stock or name in FOR_ANY:
            answer = await ANALYST.skill(name).run({"ticker": symbol})
            assert answer.ticker == symbol
            assert_traceable(answer)
        else:
            with pytest.raises(BadInput, match="not a company's stock"):
                await ANALYST.skill(name).run({"ticker": symbol})


async def test_every_recording(replay):
    for symbol in SYMBOLS:
        await check(symbol)


@pytest.mark.parametrize("symbol", TICKERS)
async def test_every_demo_security(symbol):
    await check(symbol)
