import pytest

from advisor_core.errors import UnknownTicker
from orchestrator.advice.gather import gather
from tests.support.servers import analysts  # noqa: F401
from tests.support.standin.companies import company


async def asked(client, typed):
    started = []
    with client.conversation({}, lambda call: call.status == "started" and started.append(call.analyst)):
        return await gather(typed), started


@pytest.mark.parametrize("typed", ["TOLV", "Tolvane Software Corporation"])
async def test_each_analyst_is_asked_once_for_a_ticker_or_a_name(standin, analysts, typed):  # noqa: F811
    briefs, started = await asked(analysts, typed)
    assert sorted(started) == ["data_analyst", "financial_analyst", "news_analyst"]
    assert [answer.ticker for answer in briefs.answers] == ["TOLV"] * 3


async def test_a_name_that_looks_like_a_ticker_leaves_no_failure_behind(standin, analysts):  # noqa: F811
    standin.add(company("MRLK", "Marlowick Corporation"))
    briefs, started = await asked(analysts, "marlowick")
    assert started.count("data_analyst") == 1
    assert ([answer.ticker for answer in briefs.answers], briefs.failures) == (["MRLK"] * 3, [])


async def test_without_market_data_there_are_no_briefs(standin, analysts):  # noqa: F811
    with pytest.raises(UnknownTicker):
        await gather("ZZZZQ")
