"""Another writer's replies to the product's real prompts, on recorded companies and on plans."""

import asyncio
from collections import Counter

import pytest

from benchmarks.replies import REPLIES, read_replies, stage
from tests.support.recordings import MARKET, replaying


@pytest.mark.parametrize(("name", "most_sent_back"), [("10-other-writer", 0.03), ("26-everyday", 0.05)])
def test_no_planted_falsehood_passes_and_few_true_sentences_are_sent_back(name, most_sent_back):
    replies = read_replies(REPLIES / f"{name}.txt")
    with replaying("--also", MARKET / "more") as replay:
        scenes = asyncio.run(stage((each.heading for each in replies), replay))
    judged = [line for reply in replies for line in reply.outcomes(scenes[reply.heading])]
    assert [text for label, text, outcome in judged if label != "T" and outcome == "passed"] == []
    true = Counter(outcome for label, _, outcome in judged if label == "T")
    assert true["sent back"] <= most_sent_back * true.total()
