"""What users and other programs see does not change unnoticed."""

import json
import re
from importlib.metadata import version

import httpx
import pytest

from advisor_core.analysts import ANALYSTS
from advisor_core.serving.access.gate import Access
from advisor_core.serving.analyst import as_agent, installed_analyst
from advisor_core.serving.card import DISTRIBUTION
from advisor_core.serving.server import serving
from advisor_core.serving.settings import AccessSettings
from orchestrator.advice.rendering.markdown import render
from orchestrator.conversation.requests import Advise
from orchestrator.runtime import Runtime
from orchestrator.server import endpoint
from orchestrator.web.app import Api
from scripts.missing_translations import TRANSLATED
from tests.support.briefs import NEUTRAL


@pytest.fixture
async def runtime(monkeypatch):
    monkeypatch.setenv("ADVISOR_DEMO", "1")
    async with Runtime() as started:
        yield started


def as_json(document):
    """Sorted, because Protobuf gives a map's keys in any order."""
    text = json.dumps(document, indent=1, sort_keys=True, ensure_ascii=False)
    return text.replace(f'"{version(DISTRIBUTION)}"', '"VERSION"') + "\n"


@pytest.mark.parametrize("name", ["NIMB", "GRAN", "HARB", "VOLT", "ATLS"])
async def test_a_demo_report_in_each_language(runtime, matches_snapshot, name):
    for lang in ("en", *TRANSLATED):
        report = await runtime.advise(Advise(ticker=f"{name}.DEMO", profile=NEUTRAL, lang=lang, save=False))
        # The checksum covers every bit of every figure, and the last bits differ between processors.
        matches_snapshot(f"reports/{name}.{lang}.md", re.sub(r"`[0-9a-f]{16}`$", "CHECKSUM", render(report)))


@pytest.mark.parametrize("name", [*ANALYSTS, endpoint.NAME])
async def test_a_card_for_a_reader_that_names_no_version(runtime, matches_snapshot, name):
    agent = as_agent(installed_analyst(name)) if name in ANALYSTS else endpoint.as_agent(runtime)
    async with serving(agent, Access(name, AccessSettings.current())) as url, httpx.AsyncClient(verify=False) as http:
        card = (await http.get(f"{url}/.well-known/agent-card.json")).raise_for_status().json()
    matches_snapshot(f"cards/{name}.json", as_json(card).replace(url, "ADDRESS"))


def test_the_openapi_document(matches_snapshot):
    matches_snapshot("openapi.json", as_json(Api().openapi()))
