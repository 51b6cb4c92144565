"""The API keeps to its description, and answers bad input in words."""

import asyncio

import pytest

from advisor_core.db.database import transaction
from orchestrator.storage.tables import artifacts
from orchestrator.web import views
from tests.support.servers import BIN
from tests.web.samples import POSITIONS, bank_statement

# Random values would find nothing stored, so most calls are given ones that exist.
SCHEMATHESIS_CONFIG = """
[dictionaries.tickers]
values = ["NIMB.DEMO"]
[dictionaries.tools]
values = {tools}
[parameters]
"path.ticker" = {{ dictionary = "tickers", probability = 0.7 }}
"path.version" = 0
"path.since" = 0
[[operations]]
include-operation-id = "run_tool"
generation.max-examples = 60
parameters = {{ "path.name" = {{ dictionary = "tools" }} }}
"""


async def test_schemathesis_finds_no_server_error(site, tmp_path):
    await site.advise("NIMB.DEMO")
    await site.upload("portfolio", POSITIONS)
    await site.upload("budget", bank_statement())
    tools = [tool["name"] for tool in await site.read("tools")]
    (tmp_path / "schemathesis.toml").write_text(SCHEMATHESIS_CONFIG.format(tools=tools))
    fuzzer = await asyncio.create_subprocess_exec(
        *(BIN / "schemathesis", "run", f"{site.url}/api/openapi.json", "--no-color", "--seed=1", "--max-examples=12"),
        *("--phases=fuzzing", "--suppress-health-check=all", "--request-timeout=120", "--generation-database=none"),
        "--exclude-operation-id-regex=erase_data|delete_report",  # or nothing would stay stored
        "--checks=not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance",
        cwd=tmp_path,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.STDOUT,
    )
    printed = (await fuzzer.communicate())[0].decode()
    assert fuzzer.returncode == 0, printed


async def test_bad_input_is_answered_with_its_cause(site):
    await site.advise("NIMB.DEMO")
    for path, body, status, cause in [
        ("turns", '{"request": {"kind": "say", "text": " "}}', 400, "Write a message"),
        ("turns", '{"request": {"kind": "say", "text": "\\ud800"}}', 400, "not valid JSON"),
        ("turns", '{"request": {"kind": "say", "text": "a\\u0000"}}', 400, "NUL"),
        ("turns", '{"request": {"kind": "say", "text": "Hello"}, "conversation": "last"}', 404, "no such conversation"),
        ("turns", "{", 400, "JSON"),
        ("tools/plan_retirement", '{"current_age": NaN}', 400, "not valid JSON"),
        ("tools/plan_retirement", '{"current_age": 400}', 400, "Current age"),
        ("tools/nothing", "{}", 404, "no such tool"),
        ("reports/NIMB.DEMO/0/what-if", '{"overrides": {"price": 1}}', 400, "not an assumption"),
        ("reports/NIMB.DEMO/7/what-if", '{"overrides": {}}', 404, "no version 7"),
        ("ledger/budget/imports", '{"name": "a.csv", "content": "a"}', 400, "content"),
        ("ledger/budget/imports", '{"name": "a.csv", "content": ""}', 400, "a.csv"),
    ]:
        response = await site.post(path, content=body, headers={"Content-Type": "application/json"})
        assert (response.status_code, cause in response.json()["error"]["message"]) == (status, True), response.text


async def test_a_damaged_report_does_not_hide_the_others(site):
    await site.advise("NIMB.DEMO")
    async with transaction() as connection:
        await connection.execute(artifacts.update().values(attachment="{}"))
    await site.advise("HARB.DEMO")
    assert [each["newest"]["ticker"] for each in await site.read("reports")] == ["HARB.DEMO"]
    assert "damaged" in (await site.get("reports/NIMB.DEMO/0")).text


async def test_the_chart_library_is_compressed_and_sent_once(site):
    first = await site.get(f"{site.url}/static/plotly.js")
    assert first.num_bytes_downloaded < len(first.content) / 2
    assert (await site.get(first.url, headers={"If-None-Match": first.headers["ETag"]})).status_code == 304


def outline(nodes):
    return "".join(
        node
        if isinstance(node, str)
        else f"{node.tag}{f'[{node.href}]' if node.href else ''}({outline(node.children)})"
        for node in nodes
    )


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("# A\n\n- **b** `c`", "h3(A)ul(li(strong(b) code(c)))"),
        ("| a |\n|---|\n| 1 \\| 2 |", "table(thead(tr(th(a)))tbody(tr(td(1 | 2))))"),
        ("[a](https://news.test/x)", "p(a[https://news.test/x](a))"),
        ("<b>a</b>", "p(<b>a</b>)"),
        ("[a](mailto:b) [c](/api/session)", "p(a c)"),
        ("![a](https://news.test/x.png)", "p(!a[https://news.test/x.png](a))"),
    ],
)
def test_markdown_becomes_elements_with_no_html_images_or_odd_links(markdown, expected):
    assert outline(views.parse_prose(markdown)) == expected
