"""Bearer tokens, from an issuer on loopback."""

import time

import httpx2
import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec
from mcp.client.auth.utils import extract_resource_metadata_from_www_auth
from mcp.shared.auth import ProtectedResourceMetadata

from advisor_core.errors import BadInput
from advisor_core.serving.access import oidc
from advisor_core.serving.access.gate import Access
from advisor_core.serving.access.keys import create_key
from advisor_core.serving.analyst import as_agent
from advisor_core.serving.mcp.route import mcp_route
from advisor_core.serving.settings import AccessSettings
from tests.support.puppet import PUPPET
from tests.support.servers import serving_expert
from tests.support.wire import Refused, Wire, says


class Provider:
    def __init__(self, site):
        self.site = site
        site.documents["/.well-known/openid-configuration"] = {"issuer": site.url, "jwks_uri": f"{site.url}/keys"}
        self.rotate("first")

    def rotate(self, key_id):
        self.key, self.key_id = ec.generate_private_key(ec.SECP256R1()), key_id
        published = jwt.algorithms.ECAlgorithm.to_jwk(self.key.public_key(), as_dict=True)
        self.site.documents["/keys"] = {"keys": [published | {"kid": key_id}]}

    def token(self, signing=None, **changes):
        claims = {"iss": self.site.url, "aud": "advisor", "sub": "a", "exp": time.time() + 3600} | changes
        key, algorithm = signing or (self.key, "ES256")
        return jwt.encode({k: v for k, v in claims.items() if v is not None}, key, algorithm, {"kid": self.key_id})


@pytest.fixture
def provider(receiver, monkeypatch):
    monkeypatch.setenv("ADVISOR_OIDC_ISSUER", receiver.url)
    monkeypatch.setenv("ADVISOR_OIDC_AUDIENCE", "advisor")
    monkeypatch.setattr(oidc, "REFETCH_PAUSE", 0)
    return Provider(receiver)


async def tasks_seen(url, token):
    return (await Wire(url, headers={"Authorization": f"Bearer {token}"}).call("ListTasks"))["totalSize"]


async def test_each_subject_is_an_owner_and_stays_one_when_keys_rotate(provider):
    async with serving_expert(PUPPET) as url:
        await Wire(url, headers={"Authorization": f"Bearer {provider.token()}"}).send(says("hello there"))
        provider.rotate("second")
        assert [await tasks_seen(url, provider.token(sub=subject)) for subject in "ab"] == [1, 0]
        async with Wire(url).http() as http:
            scheme = (await http.get("/.well-known/agent-card.json")).json()["securitySchemes"]["oidc"]
    assert scheme["openIdConnectSecurityScheme"]["openIdConnectUrl"].startswith(provider.site.url)


async def test_a_claim_can_name_the_team_whose_keys_see_the_same_work(provider, monkeypatch):
    monkeypatch.setenv("ADVISOR_OIDC_TEAM_CLAIM", "team")
    async with serving_expert(PUPPET) as url:
        await Wire(url, (await create_key("red"))[1]).send(says("hello there"))
        assert [await tasks_seen(url, provider.token(team=team)) for team in ("red", "blue")] == [1, 0]
        for team in (None, "local", "service:orchestrator", ["red"]):
            with pytest.raises(Refused, match="401"):
                await tasks_seen(url, provider.token(team=team))


async def test_a_token_that_is_wrong_in_any_way_is_refused(provider):
    wrong = [
        provider.token(exp=time.time() - 600),
        provider.token(exp=None),
        provider.token(nbf=time.time() + 600),
        provider.token(aud="another"),
        provider.token(aud=None),
        provider.token(iss="https://issuer.example"),
        provider.token(sub=None),
        provider.token((ec.generate_private_key(ec.SECP256R1()), "ES256")),
        provider.token(("s" * 32, "HS256")),
        provider.token((None, "none")),
        "not.a.token",
    ]
    async with serving_expert(PUPPET) as url:
        for token in wrong:
            with pytest.raises(Refused, match="401"):
                await tasks_seen(url, token)


async def test_an_issuer_that_is_down_is_not_called_a_wrong_token(provider):
    provider.site.documents.clear()
    async with serving_expert(PUPPET) as url:
        with pytest.raises(Refused, match=r"503.*issuer"):
            await tasks_seen(url, provider.token())


def test_an_issuer_needs_an_audience():
    with pytest.raises(BadInput, match="ADVISOR_OIDC_AUDIENCE"):
        Access("service", AccessSettings(oidc_issuer="https://issuer.example"))


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer expired"}])
async def test_a_refused_mcp_client_is_led_to_the_issuer(provider, headers):
    extensions = [mcp_route(as_agent(PUPPET), read_only=True)]
    async with serving_expert(PUPPET, extensions=extensions) as url, httpx2.AsyncClient(trust_env=False) as http:
        address = extract_resource_metadata_from_www_auth(await http.post(f"{url}/mcp", headers=headers))
        assert address == f"{url}/.well-known/oauth-protected-resource/mcp"
        document = (await http.get(address)).json()
        assert (await http.get(address.removesuffix("/mcp"))).json()["resource"] == url
    ProtectedResourceMetadata.model_validate(document)
    assert (document["resource"], document["authorization_servers"]) == (f"{url}/mcp", [provider.site.url])
