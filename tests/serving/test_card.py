import pytest
from a2a.compat.v0_3 import types as v0_3
from a2a.types import AgentCard
from google.protobuf.json_format import ParseDict

from advisor_core.serving.access.keys import create_key
from tests.support.wire import Wire

CARD = "/.well-known/agent-card.json"


@pytest.fixture(autouse=True)
def _names(monkeypatch):
    monkeypatch.setenv("ADVISOR_WEB_HOSTS", "a.example,inner,other")


async def card_at(url, headers=None):
    async with Wire(url, headers=headers).http() as http:
        return (await http.get(CARD)).json()


@pytest.mark.parametrize(
    ("headers", "address"),
    [
        ({"Host": "data-analyst:8001"}, "http://data-analyst:8001"),
        ({"Host": "localhost:18001"}, "http://localhost:18001"),
        ({"Host": "[::1]:8001"}, "http://[::1]:8001"),
        ({"Host": "0.0.0.0:8001"}, "http://127.0.0.1:8001"),
        ({"X-Forwarded-Host": "a.example, inner", "X-Forwarded-Proto": "https"}, "https://a.example"),
        ({"Host": "a.example", "X-Forwarded-Port": "8443", "X-Forwarded-Proto": "https"}, "https://a.example:8443"),
        ({"Host": "a.example", "X-Forwarded-Port": "80", "X-Forwarded-Prefix": "/data/"}, "http://a.example/data"),
        ({"Forwarded": 'for=192.0.2.1;Proto=https;host="a.example:9"'}, "https://a.example:9"),
        ({"Host": "a.example", "X-Forwarded-Host": "b.example/@c", "X-Forwarded-Prefix": "@c"}, "http://a.example"),
    ],
)
async def test_the_card_gives_the_address_that_its_reader_used(url, headers, address):
    card = await card_at(url, headers)
    assert {interface["url"] for interface in card["supportedInterfaces"]} == {address}


async def test_a_configured_address_wins(url, monkeypatch):
    monkeypatch.setenv("ADVISOR_PUBLIC_URL", "https://analysts.example/data/")
    assert (await card_at(url, {"Host": "inner"}))["supportedInterfaces"][0]["url"] == "https://analysts.example/data"


async def test_the_card_has_skills_with_examples_and_schemas(url):
    card = await card_at(url)
    assert [(skill["id"], skill["examples"]) for skill in card["skills"]][1] == ("analyze", ["Analyze NIMB.DEMO."])
    assert card["capabilities"]["extensions"][0]["params"]["analyze"]["required"] == ["ticker"]
    assert not card.keys() & {"securitySchemes", "preferredTransport"}


async def test_an_unchanged_card_is_not_sent_again(url):
    async with Wire(url).http() as http:
        tag = (await http.get(CARD)).headers["ETag"]
        assert (await http.get(CARD, headers={"If-None-Match": tag})).status_code == 304
        assert (await http.get(CARD, headers={"If-None-Match": tag, "Host": "other"})).status_code == 200


async def test_each_version_gets_its_own_card_and_a_reader_who_names_none_gets_both(url):
    await create_key("red")
    async with Wire(url, headers={"A2A-Version": ""}).http() as http:
        paths = (f"{CARD}?A2A-Version=1.0", f"{CARD}?A2A-Version=0.3", "/.well-known/agent.json", CARD)
        current, old, at_the_old_address, both = [(await http.get(path)).json() for path in paths]
    ParseDict(current, AgentCard())  # which refuses a field that 1.0 does not define
    assert old == at_the_old_address == await card_at(url, {"A2A-Version": "0.3"})
    assert "supportedInterfaces" not in old
    for card in map(v0_3.AgentCard.model_validate, (old, both)):
        assert (card.url, card.security) == (url, [{"apiKey": []}])
    assert both["supportedInterfaces"] == current["supportedInterfaces"]
