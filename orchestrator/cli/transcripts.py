"""Conversations and traces, as Markdown."""

from collections.abc import Sequence

from advisor_core.agents.usage import Step, usage_of
from advisor_core.display import as_text, markdown_table
from orchestrator.storage.conversations import Conversation, Message

SHORT_ID = 8


def listing(conversations: Sequence[Conversation]) -> str:
    """A table of conversations."""
    if not conversations:
        return "There are no conversations yet. Start one with `advisor chat`."
    rows = [
        [as_text(each.id[:SHORT_ID]), f"{each.updated_at.astimezone():%Y-%m-%d %H:%M}", as_text(each.title)]
        for each in conversations
    ]
    return markdown_table(["ID", "Last used", "First message"], rows)


def as_markdown(messages: Sequence[Message]) -> str:
    """What each side said."""
    return "\n\n".join(f"> **You:** {as_text(each.text)}" if each.role == "user" else each.text for each in messages)


def trace_table(steps: Sequence[Step]) -> str:
    """A turn's model, tool and A2A calls, with time, tokens and cost."""
    if not steps:
        return "There is nothing to trace: the last turn called no model, tool or analyst."
    rows = [
        [
            f"{step.started * 1000:,.0f}",
            f"{step.seconds * 1000:,.0f}",
            f"{step.kind}: {as_text(step.name)}",
            as_text(step.request),
            as_text(step.reply),
            f"{step.input_tokens} + {step.output_tokens}" if step.input_tokens else "",
            _dollars(step.cost_usd),
        ]
        for step in steps
    ]
    usage = usage_of(list(steps))
    total = (
        f"Model calls: {usage.model_calls}. Figure-check retries: {usage.check_retries}. "
        f"Tokens: {usage.input_tokens} in, {usage.output_tokens} out. "
        f"Cost: {_dollars(usage.cost_usd) or ('no list price' if usage.model else 'none')}."
    )
    columns = ["At (ms)", "Took (ms)", "Call", "Request", "Reply", "Tokens", "Cost"]
    return f"{markdown_table(columns, rows)}\n\n{total}"


def _dollars(cost: float | None) -> str:
    return "" if cost is None else f"${cost:.4f}"
