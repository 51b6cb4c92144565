"""The loop of `advisor chat`: read a line, run a turn, and obey the slash commands."""

import asyncio
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import aclosing, contextmanager, suppress
from functools import partial

from rich.console import Console, Group
from rich.live import Live
from rich.spinner import Spinner
from rich.text import Text

from advisor_core.agents.provider import preload
from advisor_core.agents.settings import chosen_model
from advisor_core.agents.usage import Step
from advisor_core.db import database
from advisor_core.errors import AdvisorError
from advisor_core.settings import Settings
from orchestrator.cli.rich_markdown import WholeMarkdown
from orchestrator.cli.terminal import READING_WIDTH, print_aside, print_markdown
from orchestrator.cli.transcripts import SHORT_ID, as_markdown, listing, trace_table
from orchestrator.conversation.requests import Request, RunTool, Say
from orchestrator.conversation.updates import Progress, Sentence, Update
from orchestrator.dialogue.fixed_replies import HOW_TO_ADD_A_MODEL
from orchestrator.language import tr, translate
from orchestrator.runtime import Runtime, new_session_id
from orchestrator.storage.conversations import list_conversations, load_transcript

COMMANDS = """\
- `/report [TICKER]` shows a saved report in full
- `/profile` shows your goal, risk tolerance and horizon
- `/trace` shows the last turn's calls, with time, tokens and cost
- `/sessions` lists conversations, and `/new` starts one
- `/quit` or Ctrl-D leaves. Ctrl-C stops an answer, and keeps the conversation"""
_LEAVING = ("/quit", "/exit", "quit", "exit")


class _Chat:
    def __init__(self, lang: str | None) -> None:
        self.runtime = Runtime()
        self.lang = lang
        self.session_id = new_session_id()
        self.trace: list[Step] = []
        self.stored = False

    async def open(self, reference: str | None) -> None:
        await database.engine()  # so that a database that cannot be opened is told of before the first question
        if reference is not None:
            transcript = await load_transcript(reference)
            self.session_id, self.stored = transcript.id, True
            self.trace = transcript.messages[-1].trace if transcript.messages else []
            if sys.stdin.isatty():
                print_markdown(as_markdown(transcript.messages[-2:]))

    async def hear(self, line: str) -> None:
        match line.split():
            case ["/trace"]:
                print_markdown(trace_table(self.trace))
            case ["/sessions"]:
                print_markdown(listing(await list_conversations()))
            case ["/new"]:
                self.session_id, self.trace, self.stored = new_session_id(), [], False
                print_aside(tr("This is a new conversation.", self.lang or "en"))
            case ["/report", *tickers]:
                await self._turn(self._tool("load_artifacts", artifact_names=tickers))
            case ["/profile"]:
                await self._turn(self._tool("show_investor_profile"))
            case [word, *_] if word.startswith("/"):
                print_markdown(tr(COMMANDS, self.lang or "en"))
            case _:
                await self._turn(Say(text=line, lang=self.lang))

    async def close(self) -> None:
        await self.runtime.close()
        await database.close()

    def _tool(self, name: str, **arguments: object) -> RunTool:
        return RunTool(name=name, arguments=arguments, lang=self.lang)

    async def _turn(self, request: Request) -> None:
        self.stored, self.trace = True, []
        with showing(self.lang or "en") as show:
            async with aclosing(self.runtime.run(request, self.session_id, self.trace)) as updates:
                async for update in updates:
                    show(update)


def converse(reference: str | None, lang: str | None) -> None:
    """Chat until the input ends. `reference` names a conversation to resume."""
    preload()
    chat = _Chat(lang)
    # Unlike `asyncio.run`, a runner outlives the Ctrl-C that cancels its task.
    with asyncio.Runner() as runner:
        try:
            runner.run(chat.open(reference))
            print_aside(tr("Ask about a stock or your money. /help lists the commands.", lang or "en"))
            if Settings.current().demo:
                print_aside(tr('The companies are fictional. Try "Is Nimbus Ledger a good buy?"', lang or "en"))
            if not chosen_model():
                print_aside(tr(HOW_TO_ADD_A_MODEL, lang or "en"))
            for line in _lines():
                try:
                    runner.run(chat.hear(line))
                except KeyboardInterrupt:
                    print_aside("\n" + tr("Stopped. The conversation is kept.", lang or "en"))
                except AdvisorError as error:
                    print_aside(translate(str(error), lang or "en"))
        finally:
            runner.run(chat.close())
    if chat.stored:
        how = "To go on with this conversation: advisor chat --resume {id}"
        print_aside(tr(how, lang or "en", id=chat.session_id[:SHORT_ID]))


def _lines() -> Iterator[str]:
    at_terminal = sys.stdin.isatty()
    if at_terminal:
        with suppress(ImportError):
            import readline  # noqa: F401  (it gives `input` editing and history)
    elif isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    while True:
        try:
            line = input("you › " if at_terminal else "").lstrip("\ufeff").strip()
        except (EOFError, KeyboardInterrupt):
            if at_terminal:
                print()
            return
        if line.lower() in _LEAVING:
            return
        if line:
            yield line


@contextmanager
def showing(lang: str = "en") -> Iterator[Callable[[Update], None]]:
    """A function that shows each update of one turn."""
    if not sys.stdout.isatty():
        yield partial(_print_plainly, lang=lang)
        return
    console = Console()
    console.width = min(console.width, READING_WIDTH)
    with Live(Spinner("dots"), console=console, transient=True) as live:
        screen = _Screen(live, lang)
        try:
            yield screen.show
        finally:
            screen.settle()


def _print_plainly(update: Update, lang: str) -> None:
    match update:
        case Progress():
            print_aside(translate(update.text(), lang))
        case Sentence():
            print(update.text, end="", flush=True)


class _Screen:
    """Finished paragraphs scroll by. Below them are the one being written, and each analyst's progress."""

    def __init__(self, live: Live, lang: str) -> None:
        self._live, self._lang = live, lang
        self._paragraph = ""
        self._analysts: dict[str, Progress] = {}

    def show(self, update: Update) -> None:
        if isinstance(update, Progress):
            self._analysts[update.analyst] = update
        elif isinstance(update, Sentence):
            self._paragraph += update.text
            if self._paragraph.endswith("\n\n"):
                self.settle()
        progress = Text("   ".join(translate(each.text(), self._lang) for each in self._analysts.values()), style="dim")
        self._live.update(Group(WholeMarkdown(self._paragraph), Spinner("dots", progress)))

    def settle(self) -> None:
        paragraph, self._paragraph = self._paragraph, ""
        self._live.update("")
        if paragraph.strip():
            self._live.console.print(WholeMarkdown(paragraph), "")
