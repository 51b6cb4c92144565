"""What a model is sent of a conversation: this turn in full, and the gist of as many earlier turns as fit."""

import re
from collections.abc import Sequence

from google.adk.events import Event
from google.genai import types

GIST = "gist"
"""In a reply's metadata: what a model may be told of it later. Tables, which may hold transactions, are left out."""
TRACE = "trace"
"""In a reply's metadata: the steps of its turn."""

RECENT_EVENTS = 100
"""How many events a turn loads, so that a long conversation costs no more than a short one."""
MAX_MESSAGE_CHARACTERS = 4000
MAX_GIST_CHARACTERS = 900

_ACCOUNT_NUMBER = re.compile(
    r"\b[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){3,7}(?: ?\d{1,3})?\b"  # IBAN
    r"|(?<!\d)(?!(?:19|20)\d\d[ -](?:19|20)\d\d)\d{4}(?:[ -]\d{4,6}){2,3}(?!\d)"  # a card, but not a list of years
    r"|(?<![\d-])(?!\d{4}-\d\d-\d\d(?!\d))\d{2,6}(?:-\d{2,8}){2,}"  # in groups, but not a date
    r"|(?<![\d.,$€£¥₩])[A-Z]{0,2}\d{7,}(?<!000)(?![\d]|[.,]\d)"  # a long run of digits, but not a round sum
    r"|(?i:(?<=account )|(?<=acct )|(?<=cuenta ))(?i:number|no\.?|numero|número|#)(?: is|:)? ?[A-Z]{0,3}\d[\d-]{3,}"
)


def text_of(content: types.Content | None) -> str:
    """The text of a message, without a model's thoughts."""
    return "".join(part.text for part in (content and content.parts) or () if part.text and not part.thought)


def message(role: str, text: str) -> types.Content:
    """A message of plain text, from `user` or `model`."""
    return types.Content(role=role, parts=[types.Part(text=text)])


def without_account_numbers(text: str) -> str:
    """The text, with whatever looks like an account or card number taken out."""
    return _ACCOUNT_NUMBER.sub("[number withheld]", text)


def gist_of(event: Event) -> str:
    """What a model may be told of an event in a later turn. Tool calls and their results have no gist."""
    if event.author == "user":
        return without_account_numbers(text_of(event.content)[:MAX_GIST_CHARACTERS])
    if event.get_function_calls():
        return ""
    return str((event.custom_metadata or {}).get(GIST, text_of(event.content)))[:MAX_GIST_CHARACTERS]


def contents_for(events: Sequence[Event], invocation_id: str, agent: str, budget: int) -> list[types.Content]:
    """The messages for an agent's next model call, with at most about `budget` tokens of earlier turns."""
    earlier: list[types.Content] = []
    for event in reversed(events):
        if event.invocation_id != invocation_id and (gist := gist_of(event)):
            if (budget := budget - tokens_in(gist)) < 0:
                break
            earlier.insert(0, message("user" if event.author == "user" else "model", gist))
    while earlier and earlier[0].role == "model":  # some providers refuse a conversation that the model opens
        del earlier[0]
    current = []
    for event in (event for event in events if event.invocation_id == invocation_id and event.content):
        if event.author == "user":
            said = without_account_numbers(text_of(event.content)[:MAX_MESSAGE_CHARACTERS])
            current.append(message("user", said or "(no text)"))
        elif event.author == agent and event.content:
            current.append(event.content.model_copy(deep=True))
    return earlier + current


def tokens_in(text: str) -> int:
    """Three bytes a token is cautious for English, and about right for Korean, Japanese and Chinese."""
    return len(text.encode(errors="replace")) // 3 + 4
