import pytest

from advisor_core.errors import SourceDown, UnknownTicker
from advisor_core.market.lookup import find_ticker, find_tickers, resolve
from advisor_core.market.providers.yahoo.api import YahooApi


@pytest.mark.parametrize(
    ("text", "symbols"),
    [
        ("Should I buy AAPL?", ["AAPL"]),
        ("is $nvda a BUY at this P/E?", ["NVDA"]),
        ("what do you think of apple", ["AAPL"]),
        ("Compare Microsoft's margins with Toyota and BP.L.", ["MSFT", "7203.T", "BP.L"]),
        ("How about BRK.B", ["BRK-B"]),
        ("SHOULD I BUY MSFT NOW", ["MSFT"]),
        ("Is Google cheap?", ["GOOGL"]),
        ("Tell me about Ford", ["F"]),
        ("Tell me about FORD", ["FORD"]),
        ("What about Amazon?", ["AMZN"]),
        ("How is NASDAQ:AAPL doing?", ["AAPL"]),
        ("¿Debería comprar Tesla?", ["TSLA"]),
        ("애플 주식 어때?", ["AAPL"]),
        ("AAPL or Apple?", ["AAPL"]),
        ("Analyze ZZZZQ", ["ZZZZQ"]),
        ("What is the ROE and the DCF value?", []),
        ("I want to retire in 20 years with $500k", []),
        ("thanks", []),
        ("", []),
    ],
)
async def test_a_sentence_names_its_securities_and_no_others(yahoo, text, symbols):
    assert await find_tickers(text) == symbols


@pytest.mark.parametrize(
    ("typed", "symbol"), [("apple", "AAPL"), ("google", "GOOGL"), ("Ford Motor", "F"), ("nimb.demo", "NIMB.DEMO")]
)
async def test_a_whole_name_stands_for_its_ticker(yahoo, typed, symbol):
    assert (await resolve(typed)).symbol == symbol


async def test_a_near_miss_is_suggested_and_never_chosen(yahoo):
    with pytest.raises(UnknownTicker, match=r"Unknown ticker AAPLL\. Did you mean AAPL \(Apple\)"):
        await resolve("AAPLL")


async def test_the_closest_suggestion_comes_first(yahoo):
    with pytest.raises(UnknownTicker, match=r"Did you mean MSFT \(Microsoft\)"):
        await resolve("Microsfot")


async def test_a_name_that_only_holds_the_letters_is_not_suggested(yahoo):
    with pytest.raises(UnknownTicker) as refusal:
        await resolve("KO")  # not recorded, and the search finds Deutsche Telekom
    assert "Telekom" not in str(refusal.value)


async def test_a_source_that_is_down_does_not_mean_that_no_company_was_named(standin):
    standin.fail(503)
    with pytest.raises(SourceDown):
        await find_ticker("Tell me about Microsoft")


async def test_a_pasted_page_costs_only_a_few_searches(standin):
    await find_tickers(", ".join(f"Qx{a}{b}" for a in "abcdefghij" for b in "abcdefghij"))
    assert len(standin.requests("search")) == 8


def quote(symbol, name, kind="EQUITY", exchange="NMS"):
    return {"symbol": symbol, "longname": name, "quoteType": kind, "exchange": exchange}


# Live, search is fuzzy, gives legal names, and mixes in derivatives, funds and foreign lines of the same company.
LIVE = {
    "apple": [
        quote("AAPL=F", "Apple Inc", "FUTURE", "CME"),
        quote("APLY", "YieldMax AAPL Option Income Strategy ETF", "ETF"),
        quote("APC.F", "Apple Inc.", exchange="FRA"),
        quote("AAPL", "Apple Inc."),
        quote("APLE", "Apple Hospitality REIT, Inc."),
    ],
    "amazon": [quote("AMZN", "Amazon.com, Inc.")],
    "jpmorgan": [quote("JEPI", "JPMorgan Equity Premium Income ETF", "ETF"), quote("JPM", "JPMorgan Chase & Co.")],
    "toyota": [quote("7203.T", "Toyota Motor Corporation"), quote("6201.T", "Toyota Industries Corporation")],
    "disney": [quote("DIS", "The Walt Disney Company")],
    "exxonmobil": [quote("XOM", "Exxon Mobil Corporation")],
    "bank": [quote("BAC", "Bank of America Corporation")],
    "bank of montreal": [quote("BMO", "Bank of Montreal")],
    "loreal": [quote("OR.PA", "L'Oréal S.A.")],
    "grandma": [quote("GRMN", "Garmin Ltd.")],
    "salad": [quote("SG", "Green Salad Kitchens Inc.")],
}


@pytest.fixture
def _live_search(standin, monkeypatch):
    monkeypatch.setattr(YahooApi, "search", lambda _, text: LIVE.get(text, []))


@pytest.mark.usefixtures("_live_search")
@pytest.mark.parametrize(
    ("text", "symbol"),
    [
        ("Should I buy Apple?", "AAPL"),
        ("Should I buy JPMorgan?", "JPM"),
        ("Should I buy Toyota?", "7203.T"),
        ("Should I buy Disney?", "DIS"),
        ("Should I buy ExxonMobil?", "XOM"),
        ("Should I buy Bank of Montreal?", "BMO"),
        ("Should I buy Bank of Nowhere?", None),
        ("What is the Price of Apple?", "AAPL"),
        ("Should I buy Loreal?", "OR.PA"),
        ("What should I tell Grandma?", None),
        ("i had a salad", None),
    ],
)
async def test_the_company_is_picked_out_of_a_live_search(text, symbol):
    assert await find_ticker(text) == symbol


@pytest.mark.usefixtures("_live_search")
@pytest.mark.parametrize(("name", "symbol"), [("Apple", "AAPL"), ("Amazon", "AMZN"), ("ExxonMobil", "XOM")])
async def test_a_name_resolves_to_the_main_listing_of_a_live_search(yahoo, name, symbol):
    assert (await resolve(name)).symbol == symbol


@pytest.mark.usefixtures("_live_search")
async def test_a_name_that_two_companies_start_with_is_only_suggested():
    with pytest.raises(UnknownTicker, match=r"7203\.T .* 6201\.T"):
        await resolve("Toyota")
