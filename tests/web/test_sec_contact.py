"""The contact for the SEC is asked for once, of a person, and kept."""

import io
import os
import pty
import subprocess
from contextlib import ExitStack
from unittest.mock import patch

import pytest
from playwright.async_api import expect

from advisor_core.console import run_async
from advisor_core.market.sec_contact import contact
from advisor_core.serving.access import keys
from orchestrator.cli.contact_prompt import ask_for_contact_once
from tests.advice.test_commands import ADVISOR, advisor
from tests.web.site import Site

CONTACT = "Example Fund research@example.com"


@pytest.fixture(autouse=True)
def _demo():
    """Nobody is asked in the demo."""


def at_a_terminal(typed, *arguments):
    """What a command writes to its terminal, when this has been typed there."""
    keyboard, terminal = pty.openpty()
    with ExitStack() as stack:
        stack.callback(os.close, keyboard)
        stack.callback(os.close, terminal)
        os.write(keyboard, typed.encode())
        subprocess.run([ADVISOR, *arguments], stdin=terminal, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
        return os.read(keyboard, 2**16).decode()


async def test_a_terminal_is_asked_until_it_gives_an_address_and_never_again():
    shown = at_a_terminal(f"no address\n{CONTACT}\nquit\n", "chat")
    assert ("sent to the SEC only" in shown, "needs an e-mail address" in shown) == (True, True)
    assert await contact() == CONTACT
    assert "SEC" not in at_a_terminal("quit\n", "chat")


@pytest.mark.parametrize(
    ("tickers", "piped", "typed", "kept"),
    [
        (["VELM"], None, "\n", ""),
        (["VELM"], None, "\x04", None),
        (["VELM"], "stdin", "\n", None),
        (["VELM"], "stderr", "\n", None),
        (["nimb.demo"], None, "\n", None),
    ],
    ids=["declined", "input ended", "input is no terminal", "errors are no terminal", "fictional"],
)
def test_only_a_person_is_asked_and_declining_is_remembered(tickers, piped, typed, kept):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed.encode())
    with os.fdopen(keyboard), os.fdopen(terminal) as reader, os.fdopen(os.dup(terminal), "w") as writer:
        streams = {"stdin": reader, "stderr": writer} | ({piped: io.StringIO()} if piped else {})
        with patch.multiple("sys", **streams):
            ask_for_contact_once(tickers)
    assert run_async(contact()) == kept


def test_the_command_sets_and_clears_it_unless_the_environment_does(monkeypatch):
    assert CONTACT in advisor("sec-contact", *CONTACT.split()).stdout
    assert advisor("sec-contact", "no address").returncode == 1
    assert CONTACT in advisor("sec-contact").stdout
    assert "no contact" in advisor("sec-contact", "--clear").stdout
    monkeypatch.setenv("ADVISOR_SEC_CONTACT", "operator@example.com")
    assert "ADVISOR_SEC_CONTACT is set" in advisor("sec-contact", CONTACT).stderr


async def test_the_page_asks_once_and_settings_changes_it(tab):
    await tab.visit()
    assert await tab.faults() == []
    await tab.button("No thanks").click()
    await expect(tab.page.get_by_text("None is sent.")).to_be_visible()
    await tab.page.reload()
    await tab.settled()
    await expect(tab.button("No thanks")).to_have_count(0)
    await tab.visit("settings")
    await tab.page.get_by_label("Your name and e-mail address").fill(CONTACT)
    await tab.button("Save").click()
    await expect(tab.page.get_by_text(f"The SEC is sent: {CONTACT}")).to_be_visible()
    assert await contact() == CONTACT


async def test_on_a_shared_server_no_user_sees_or_sets_it(site):
    await site.put("sec-contact", json={"contact": CONTACT})
    async with Site(site.url, (await keys.create_key("north"))[1]) as north:
        assert await north.read("sec-contact") == {"set_by": "operator", "contact": None, "ask": False}
        assert (await north.put("sec-contact", json={"contact": "north@example.com"})).status_code == 403
    assert await contact() == CONTACT
