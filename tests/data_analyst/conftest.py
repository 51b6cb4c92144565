from tests.market.constructed import constructed_server, invented, yahoo  # noqa: F401
