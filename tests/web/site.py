"""Ways to drive the web app: over HTTP, and in a browser's tab."""

import base64
import json
from contextlib import asynccontextmanager

import httpx
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect

from advisor_core.serving.access.gate import Access
from advisor_core.serving.server import serving
from advisor_core.serving.settings import AccessSettings
from orchestrator.runtime import Runtime
from orchestrator.server.endpoint import NAME, as_agent
from orchestrator.web.app import web_app
from tests.support.servers import PATIENCE

PROFILE = {"goal": "growth", "risk": "neutral", "horizon": "long"}

expect.set_options(timeout=PATIENCE * 1000 / 3)


class Site(httpx.AsyncClient):
    """A client of the API."""

    def __init__(self, url, key=None):
        super().__init__(base_url=f"{url}/api/", timeout=PATIENCE, headers={"X-API-Key": key} if key else {})
        self.url = url

    async def read(self, path):
        return (await self.get(path)).raise_for_status().json()

    async def start(self, conversation=None, **request):
        response = await self.post("turns", json={"request": request, "conversation": conversation})
        return response.raise_for_status().json()

    async def finish(self, turn):
        """The turn as its stream leaves it."""
        stream = (await self.get(address_of(turn))).raise_for_status().text
        return json.loads([line for line in stream.split("\n") if line.startswith("data: ")][-1].removeprefix("data: "))

    async def advise(self, ticker, **more):
        return await self.finish(await self.start(kind="advise", ticker=ticker, profile=PROFILE, **more))

    async def upload(self, kind, data, name="file.csv"):
        body = {"name": name, "content": base64.b64encode(data).decode()}
        return (await self.post(f"ledger/{kind}/imports", json=body)).raise_for_status().json()


def address_of(turn):
    return f"conversations/{turn['conversation']}/turns/{turn['id']}"


@asynccontextmanager
async def serving_site():
    """One replica, under the environment's settings."""
    runtime = Runtime()

    def with_runtime(app, access):
        app.state.runtime = runtime
        return web_app(app, access)

    access = Access(NAME, AccessSettings.current())
    try:
        async with serving(as_agent(runtime), access, extensions=[with_runtime]) as url, Site(url) as site:
            yield site
    finally:
        await runtime.close()


class Tab:
    """A page, and the errors that it has logged."""

    def __init__(self, page, url):
        self.page, self.url, self.errors = page, url, []
        page.set_default_timeout(PATIENCE * 1000 / 3)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def link(self, name):
        return self.page.get_by_role("link", name=name)

    def tile(self, label):
        """The value under a label."""
        return self.page.locator(".tiles > div", has_text=label).locator("dd")

    async def visit(self, address=""):
        """Open a page, and wait until all of it is drawn."""
        await self.page.evaluate("document.querySelector('main')?.replaceChildren()")
        await self.page.goto(f"{self.url}/#/{address}")
        await self.settled()

    async def settled(self):
        await self.page.locator("main h1").wait_for(state="attached")
        await expect(self.page.locator(".skeleton, [aria-busy], .thinking, .canvas:not(:has(svg))")).to_have_count(0)

    async def say(self, text):
        await self.page.get_by_label("Your message").fill(text)
        await self.page.keyboard.press("Enter")

    async def choose_file(self, name, data):
        await self.page.locator("input[type=file]").set_input_files(
            {"name": name, "mimeType": "text/csv", "buffer": data}
        )

    def expect_refusal(self, status):
        """The browser itself logs each request that the server refuses."""
        refusals = [error for error in self.errors if f"responded with a status of {status}" in error]
        assert refusals
        self.errors[:] = [error for error in self.errors if error not in refusals]

    async def faults(self):
        """Serious violations of accessibility, and whether the page is wider than the screen."""
        await self.settled()
        if not await self.page.evaluate("'axe' in window"):
            await self.page.evaluate(Axe().axe_script)
        found = await self.page.evaluate("axe.run({ resultTypes: ['violations'] }).then(run => run.violations)")
        faults = [
            f"{self.page.url}: {violation['id']} at {node['html'][:200]}"
            for violation in found
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
        if await self.page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append(f"{self.page.url}: wider than the screen")
        return faults
