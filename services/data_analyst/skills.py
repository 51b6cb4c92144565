"""The data analyst's skills."""

from advisor_core.skills import Expert
from data_analyst import brokers, comparison, dividends, overview, peers, screening, security, technicals

ANALYST = Expert(
    "data_analyst",
    "Market data on stocks, funds and indices: who a company is, its prices, multiples, risk, dividends, technicals, "
    "brokers' ratings and peers; screens, comparisons and the state of the markets.",
    (
        security.analyze,
        security.get_company_info,
        security.get_stock_price,
        security.get_financial_metrics,
        security.get_fund_profile,
        security.get_exchange_rate,
        security.find_ticker,
        technicals.get_technical_indicators,
        dividends.get_dividends,
        brokers.get_broker_ratings,
        peers.get_peers,
        comparison.compare_securities,
        screening.screen_stocks,
        overview.get_markets,
    ),
)
