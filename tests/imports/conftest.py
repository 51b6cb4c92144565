from textwrap import dedent

import pytest

from orchestrator.ledger import imports


@pytest.fixture
def load():
    """Import a file written in the test, and return the result and the store's state as plain JSON."""

    async def run(kind, content, name="file.csv", saved_as="utf-8", **options):
        data = content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode(saved_as)
        result = await imports.commit(kind, data, name, imports.Options(**options))
        state = await (imports.budget_state() if kind == "budget" else imports.portfolio_state())
        return result, state.model_dump(mode="json")

    return run
