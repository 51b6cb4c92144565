import pytest

from orchestrator.analysts import client
from orchestrator.specialists import discovery, stocks
from tests.market.constructed import constructed_server, invented, yahoo  # noqa: F401

TOOLS = {tool.name: tool for module in (discovery, stocks) for tool in module.SPECIALIST.skills}


@pytest.fixture
async def tool(home):
    """Run a tool by name. It reaches the analysts over A2A on loopback."""
    yield lambda name, **arguments: TOOLS[name].run(arguments)
    await client.close()
