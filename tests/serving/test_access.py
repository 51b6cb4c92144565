"""Keys, owners and limits."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from advisor_core.errors import BadInput
from advisor_core.owners import current_owner
from advisor_core.serving.access import gate
from advisor_core.serving.access.gate import Access
from advisor_core.serving.access.keys import create_key, revoke_key
from advisor_core.serving.access.limits import nests_deeper
from advisor_core.serving.settings import AccessSettings
from orchestrator.cli.commands.keys import app as keys_command
from tests.support.puppet import PUPPET
from tests.support.recordings import ROOT
from tests.support.servers import eventually, serving_expert
from tests.support.wire import ROUTES, Refused, Wire, calls, says, state

PUBLIC = {"/.well-known/agent-card.json", "/.well-known/agent.json", "/health", "/ready", "/metrics"}


async def key_of(team, per_minute=None):
    return (await create_key(team, per_minute))[1]


@pytest.fixture
async def extended():
    """A server with a route that an extension added, and all of its routes."""
    routes = []

    @asynccontextmanager
    async def extension(app, _):
        app.get("/api/me")(lambda: current_owner())
        routes.extend((method, route.path) for route in app.routes for method in route.methods - {"HEAD"})
        yield

    async with serving_expert(PUPPET, extensions=[extension]) as url:
        yield url, routes


async def test_every_route_but_the_public_ones_needs_a_valid_key(extended):
    url, routes = extended
    _, secret = await create_key("red")
    await revoke_key(secret)  # as when a key has leaked, and its ID is not at hand
    for key in (None, secret, "adv_wrong", "wrong"):
        async with Wire(url, key).http() as http:
            for method, path in routes:
                response = await http.request(method, path)
                expected = (200, False) if path in PUBLIC else (401, True)
                assert (response.status_code, "WWW-Authenticate" in response.headers) == expected, (method, path)


async def test_metrics_name_a_route_by_its_pattern(extended):
    async with Wire(extended[0]).http() as http:
        for path in ("/tasks/private", "/api/me", "/private"):
            await http.get(path)
        metrics = (await http.get("/metrics")).text
    assert all(f'route="{route}"' in metrics for route in ("/tasks/{id}", "/api/me", "other"))
    assert "private" not in metrics


async def test_an_added_route_runs_as_its_caller_and_the_card_says_how_to_sign_in(extended):
    async with Wire(extended[0]).http() as http:
        assert (await http.get("/api/me")).json() == "local"
        key = await key_of("red")
        for headers in ({"X-API-Key": key}, {"Authorization": f"Bearer {key}"}):
            assert (await http.get("/api/me", headers=headers)).json() == "red"
        card = (await http.get("/.well-known/agent-card.json")).json()
    assert card["securitySchemes"]["apiKey"]["apiKeySecurityScheme"]["name"] == "X-API-Key"
    assert card["securityRequirements"] == [{"schemes": {"apiKey": {}}}]


@pytest.fixture
async def reds_task(extended, receiver):
    """A task of the red team's that is open to every operation, which must be as it was afterwards."""
    red = Wire(extended[0], await key_of("red"))
    task = await red.send(says("hello there"), taskPushNotificationConfig={"id": "hook", "url": receiver.url})
    yield task
    assert await red.call("GetTask", id=task["id"]) == task
    assert len((await red.call("ListTaskPushNotificationConfigs", taskId=task["id"]))["configs"]) == 1


async def test_on_every_http_route_a_second_team_finds_nothing(extended, reds_task, receiver):
    url, routes = extended
    key, task_id = await key_of("blue"), reds_task["id"]
    closed = [(method, path) for method, path in routes if "{id}" in path or "/message:" in path]
    without_ids = {"/", "/tasks", "/extendedAgentCard", "/v1/card", "/api/me"}
    assert {path for _, path in set(routes) - set(closed)} == PUBLIC | without_ids
    for method, path in closed:
        old = path.startswith("/v1/")
        if "/message:" in path:
            message = says("NIMB.DEMO", taskId=task_id)
            body = {"message": message | {"content": message.pop("parts")} if old else message}
        else:
            hook = {"id": "mine", "url": receiver.url}
            body = (
                {} if ":" in path else {"configId": "mine", "config": {"pushNotificationConfig": hook}} if old else hook
            )
        async with Wire(url, key, headers={"A2A-Version": "0.3" if old else "1.0"}).http() as http:
            response = await http.request(method, path.format(id=task_id, push_id="hook"), json=body)
        assert (response.status_code, response.json()["error"]["status"]) == (404, "NOT_FOUND"), (method, path)


async def test_with_every_json_rpc_method_a_second_team_finds_nothing(extended, reds_task, receiver):
    key, task_id = await key_of("blue"), reds_task["id"]
    current = {
        **{method: {"message": says("NIMB.DEMO", taskId=task_id)} for method in ROUTES if "Message" in method},
        **{method: {"id": task_id} for method in ("GetTask", "CancelTask", "SubscribeToTask")},
        **{method: {"taskId": task_id, "id": "hook", "url": receiver.url} for method in ROUTES if "Push" in method},
    }
    assert ROUTES.keys() - current.keys() == {"ListTasks", "GetExtendedAgentCard"}
    message = {"messageId": "m", "taskId": task_id, "role": "user", "parts": [{"kind": "text", "text": "NIMB.DEMO"}]}
    hook = {"id": task_id, "pushNotificationConfigId": "hook"}
    old = {
        **{f"message/{verb}": {"message": message} for verb in ("send", "stream")},
        **{f"tasks/{verb}": {"id": task_id} for verb in ("get", "cancel", "resubscribe")},
        **{f"tasks/pushNotificationConfig/{verb}": hook for verb in ("get", "list", "delete")},
        "tasks/pushNotificationConfig/set": {"taskId": task_id, "pushNotificationConfig": {"url": receiver.url}},
    }
    for version, methods in (("1.0", current), ("0.3", old)):
        for method, params in methods.items():
            with pytest.raises(Refused, match=r"TASK_NOT_FOUND|-32001"):
                await Wire(extended[0], key, headers={"A2A-Version": version}).call(method, **params)


async def test_a_second_team_that_knows_a_context_learns_nothing_from_it(wire):
    red, blue = [Wire(wire.url, await key_of(team), wire.binding) for team in ("red", "blue")]
    task = await red.send(message := calls("analyze", {"ticker": "NIMB.DEMO"}, contextId="reds"))
    assert [(await blue.call("ListTasks", **only))["totalSize"] for only in ({}, {"contextId": "reds"})] == [0, 0]
    assert state(await blue.send(says("and its dividend?", contextId="reds"))) == "input_required"
    assert (await blue.send(message))["id"] != task["id"]


@pytest.mark.usefixtures("_each_database")
async def test_a_teams_limit_holds_across_its_keys_and_replicas_and_spares_others():
    keys, other = [await key_of("red", 1), await key_of("red", 1)], await key_of("blue", 1)

    async def listing(url, key):
        async with Wire(url, key).http() as http:
            return await http.get("/tasks")

    async with serving_expert(PUPPET) as one, serving_expert(PUPPET) as two:
        responses = await asyncio.gather(*(listing(url, key) for url in (one, two) for key in keys))
        assert (await listing(one, other)).status_code == 200
    assert sorted(response.status_code for response in responses) == [200, 429, 429, 429]
    assert all(0 < int(r.headers["Retry-After"]) <= 61 for r in responses if r.status_code == 429)


async def test_the_allowance_comes_back_with_time(monkeypatch):
    async def waits(now, count):
        monkeypatch.setattr(gate.time, "time", lambda: now)
        return [await gate.seconds_to_wait("service", "red", 3) for _ in range(count)]

    assert await waits(1000, 4) == [0, 0, 0, 20]
    assert await waits(1025, 2) == [0, 15]
    assert await waits(9000, 4) == [0, 0, 0, 20]


async def test_an_open_server_refuses_to_face_a_network_unless_told_to():
    with pytest.raises(BadInput, match="ADVISOR_AUTH=none"):
        await Access("service", AccessSettings()).check_address("0.0.0.0")
    for mode in ("none", "required"):
        await Access("service", AccessSettings(auth=mode)).check_address("0.0.0.0")
    await key_of("red")
    await Access("service", AccessSettings()).check_address("0.0.0.0")


async def test_an_open_server_refuses_other_sites_pages(url):
    async with Wire(url).http() as http:
        for headers, status in [
            ({"Origin": url}, 200),
            ({"Origin": "https://site.example"}, 403),
            ({"Origin": "null"}, 403),
        ]:
            assert (await http.get("/tasks", headers=headers)).status_code == status, headers


async def test_an_open_server_answers_only_probes_under_a_strangers_name(extended):
    url, routes = extended
    async with Wire(url, headers={"Host": "site.example", "Accept-Language": "*"}).http() as http:
        statuses = {(method, path): (await http.request(method, path)).status_code for method, path in routes}
    assert {path for (_, path), status in statuses.items() if status != 403} == {"/health", "/ready"}


async def test_an_open_server_goes_by_its_addresses_and_the_names_that_it_was_given(url, monkeypatch):
    monkeypatch.setenv("ADVISOR_WEB_HOSTS", "desk.test, study.test:8000")
    monkeypatch.setenv("ADVISOR_PUBLIC_URL", "https://advisor.test/data")
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"].keys() - {"postgres"}
    ours = ["LocalHost:1", "a.localhost", "[::1]:8", "192.0.2.7", "study.test", "advisor.test", *services]
    others = ["localhost.site.example", "data-analyst.site.example", "site.example@localhost", "desk", "[", ""]
    async with Wire(url, headers={"X-Forwarded-Host": "localhost"}).http() as http:
        statuses = [(await http.get("/tasks", headers={"Host": host})).status_code for host in ours + others]
    assert statuses == [200] * len(ours) + [403] * len(others)


@pytest.mark.parametrize("auth", ["auto", "none"])
async def test_any_name_will_do_with_credentials_or_where_the_operator_wants_none(auth, monkeypatch):
    monkeypatch.setenv("ADVISOR_AUTH", auth)
    async with serving_expert(PUPPET) as url:
        wire = Wire(url, await key_of("red"), headers={"Host": "site.example"})
        assert (await wire.call("ListTasks"))["totalSize"] == 0


async def test_private_metrics_need_a_key(monkeypatch):
    monkeypatch.setenv("ADVISOR_PUBLIC_METRICS", "false")
    async with serving_expert(PUPPET) as url:
        for key, status in [(await key_of("red"), 200), (None, 401)]:
            async with Wire(url, key).http() as http:
                assert (await http.get("/metrics")).status_code == status


async def test_large_and_deep_requests_are_refused(url):
    async def undeclared():
        for _ in range(30):
            yield b" " * 10_000

    async with Wire(url, headers={"Content-Type": "application/json"}).http() as http:
        for body, status in [(b" " * 300_000, 413), (undeclared(), 413), (b"[" * 100_000, 400)]:
            assert (await http.post("/", content=body)).status_code == status


def depth_of(value):
    children = value.values() if isinstance(value, dict) else value
    return 1 + max(map(depth_of, children), default=0) if isinstance(value, dict | list) else 0


TRICKY = st.text('[]{}"\\a', max_size=6)


@given(st.recursive(TRICKY, lambda inner: st.lists(inner) | st.dictionaries(TRICKY, inner), max_leaves=12))
def test_nesting_is_counted_as_a_parser_would(value):
    document, depth = json.dumps([value]).encode(), depth_of([value])
    assert (nests_deeper(document, depth - 1), nests_deeper(document, depth)) == (True, False)


async def test_a_private_push_address_is_refused_and_never_called(receiver, monkeypatch):
    monkeypatch.delenv("ADVISOR_PUSH_HOSTS")
    async with serving_expert(PUPPET) as url:
        task = await Wire(url).send(says("hello there"))
        for address in (receiver.url, receiver.url.replace("127.0.0.1", "localhost"), "file:///hook"):
            with pytest.raises(Refused, match="push address is refused"):
                await Wire(url).call("CreateTaskPushNotificationConfig", taskId=task["id"], url=address)
            with pytest.raises(Refused, match="push address is refused"):
                await Wire(url).send(says("NIMB.DEMO"), taskPushNotificationConfig={"url": address})
    assert receiver.posts == []


async def test_a_push_address_is_checked_again_when_it_is_used(receiver, monkeypatch, caplog):
    async with serving_expert(PUPPET) as trusting:
        task = await Wire(trusting).send(says("hello there"))
    async with serving_expert(PUPPET) as trusting:
        await Wire(trusting).call("CreateTaskPushNotificationConfig", taskId=task["id"], url=receiver.url)
    monkeypatch.delenv("ADVISOR_PUSH_HOSTS")
    async with serving_expert(PUPPET) as wary:
        await Wire(wary).call("CancelTask", id=task["id"])
        await eventually(lambda: "was not delivered" in caplog.text)
    assert receiver.posts == []


def test_a_key_is_shown_once_and_stored_only_as_a_hash(home):
    def keys(*arguments):
        return CliRunner().invoke(keys_command, ["keys", *arguments], catch_exceptions=False).stdout

    made = json.loads(keys("create", "red", "--rate", "5", "--json"))
    assert made["key"][-20:].encode() not in b"".join(path.read_bytes() for path in home.iterdir())
    assert f"| {made['id']} | red | 5 |" in keys("list")
    keys("revoke", made["id"])
    (listed,) = json.loads(keys("list", "--json"))
    assert (listed["revoked_at"] is not None, "key" in listed) == (True, False)
    with pytest.raises(BadInput, match="not a team name"):
        keys("create", "service:orchestrator")
