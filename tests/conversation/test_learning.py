"""The examples that chat learns from, and the learner."""

import re

import pytest

from orchestrator.dialogue.intents import intents
from orchestrator.language.learning import Classifier, examples_in
from orchestrator.tools.measures import measures
from orchestrator.tools.registry import TOOLS

EXAMPLES = [({"the", "red", size}, "apple") for size in "ab" * 10] + [
    ({"the", "long", size}, "pear") for size in "ab" * 10
]


def test_what_tells_labels_apart_decides_and_what_they_share_does_not():
    classifier = Classifier.taught(EXAMPLES)
    assert classifier.chances({"the", "red"})["apple"] > 0.9
    assert classifier.chances({"the", "a"})["apple"] == pytest.approx(0.5, abs=0.25)
    assert classifier.chances({"red"}, among=["pear", "plum"]) == {"pear": 1}


def test_words_that_were_never_seen_make_it_less_sure():
    classifier = Classifier.taught(EXAMPLES)
    assert 0.5 < classifier.chances({"red", *map(str, range(30))})["apple"] < classifier.chances({"red"})["apple"]


def test_every_example_is_of_a_tool_a_figure_or_an_argument_that_exists():
    assert examples_in("tools").keys() - intents().keys() == {"none", "aside"}
    assert examples_in("measures").keys() - measures().keys() == {"other"}
    for tool, lines in examples_in("roles").items():
        roles = set(re.findall(r" (\w+)\}", " ".join(lines)))
        assert roles - TOOLS[tool].schema["properties"].keys() <= {"other"}, tool


def test_what_was_learnt_is_kept_until_what_it_depends_on_changes(home):
    home.mkdir(exist_ok=True)
    first = Classifier.kept("fruit", EXAMPLES).chances({"red", "a"})
    swapped = [(features, "pear" if label == "apple" else "apple") for features, label in EXAMPLES]
    assert Classifier.kept("fruit", swapped).chances({"red", "a"}) == first
    assert Classifier.kept("fruit", swapped, depends_on="a plugin").chances({"red"})["pear"] > 0.9
    assert [each.name for each in home.iterdir() if "advisor.db" not in each.name] == ["learnt-fruit.npz"]


@pytest.mark.parametrize("length", [0, 40, -30])
def test_a_damaged_file_is_learnt_again(home, length):
    home.mkdir(exist_ok=True)
    first, path = Classifier.kept("fruit", EXAMPLES).chances({"red"}), home / "learnt-fruit.npz"
    path.write_bytes(path.read_bytes()[:length])
    assert Classifier.kept("fruit", EXAMPLES).chances({"red"}) == first
    assert Classifier.kept("fruit", []).chances({"red"}) == first


def test_it_learns_where_nothing_can_be_kept(tmp_path, monkeypatch):
    (tmp_path / "a file").touch()
    monkeypatch.setenv("ADVISOR_HOME", str(tmp_path / "a file"))
    assert Classifier.kept("fruit", EXAMPLES).chances({"red"})["apple"] > 0.9
