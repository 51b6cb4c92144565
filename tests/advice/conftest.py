from tests.tracking.conftest import market_of  # noqa: F401
