"""Learning from the files of `examples/` what a message's words stand for. It takes seconds, so the result is kept."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from advisor_core.settings import Settings

PASSES, MOST_PASSES, LEAST_STEPS, FIRST_STEP, LEAST_ERROR = 9, 25, 40_000, 7.0, 0.01
KEPT = 0.6
"""The share of an example's features that a step sees, so that no label rests on one word."""
Features = Collection[str]


@cache
def examples_in(name: str) -> dict[str, list[str]]:
    """Each section's lines."""
    text = (files(__package__) / "examples" / f"{name}.txt").read_text("utf-8")
    _, *parts = re.split(r"^\[(\w+)\]$", text, flags=re.MULTILINE)
    return {label: lines.strip().splitlines() for label, lines in zip(parts[::2], parts[1::2], strict=True)}


@cache
def _sources() -> bytes:
    """A digest of the code, the word lists and the examples. A version number would miss an edit."""
    digest = hashlib.sha256(f"{np.__version__} {version('PyStemmer')}".encode())
    for package in ("advisor_core", "orchestrator"):
        for path in sorted(Path(str(files(package))).rglob("*")):
            digest.update(path.read_bytes() if path.suffix in (".py", ".toml", ".txt") else b"")
    return digest.digest()


class Classifier:
    """Multinomial logistic regression, by seeded stochastic gradient descent, so that every process learns the same."""

    def __init__(self, features: Iterable[str], labels: Iterable[str], weights: np.ndarray) -> None:
        self._rows = {each: at for at, each in enumerate(features)}
        self._labels = {label: at for at, label in enumerate(labels)}
        self._weights = weights

    @classmethod
    def taught(cls, examples: Sequence[tuple[Features, str]]) -> "Classifier":
        """By these examples. A feature that only one has is left out."""
        seen = Counter(chain.from_iterable(features for features, _ in examples))
        known, labels = sorted(each for each in seen if seen[each] > 1), sorted({label for _, label in examples})
        self = cls(known, labels, weights := np.zeros((len(known), len(labels)), np.float32))
        rows = [np.array(self._known(features), int) for features, _ in examples]
        shuffler = np.random.default_rng(0)
        passes = max(PASSES, min(LEAST_STEPS // len(rows), MOST_PASSES))
        order = np.concatenate([shuffler.permutation(len(rows)) for _ in range(passes)])
        for at, step in zip(order.tolist(), np.linspace(FIRST_STEP, 0, len(order)).tolist(), strict=True):
            kept, scale = rows[at][shuffler.random(len(rows[at])) < KEPT], len(examples[at][0]) ** -0.5
            error = _softmax((before := weights.take(kept, 0)).sum(0) * (scale / KEPT))
            error[label := self._labels[examples[at][1]]] -= 1
            if error[label] < -LEAST_ERROR:
                weights[kept] = before - step * scale * error
        return self

    @classmethod
    def kept(cls, name: str, examples: Iterable[tuple[Features, str]], depends_on: str = "") -> "Classifier":
        """As this same code left it in the home folder. Failing that, `examples` are read, and it is put there."""
        path = Settings.current().home / f"learnt-{name}.npz"
        key = hashlib.sha256(_sources() + depends_on.encode()).hexdigest()
        # A damaged archive raises errors of many kinds, and the cure for each is to learn again.
        with suppress(Exception), path.open("rb") as file, np.load(file, allow_pickle=False) as saved:
            features, labels = json.loads(saved[key].tobytes())
            return cls(features, labels, saved["weights"])
        self = cls.taught(list(examples))
        names = np.frombuffer(json.dumps([list(self._rows), list(self._labels)]).encode(), np.uint8)
        with suppress(OSError), TemporaryDirectory(dir=path.parent) as folder:
            np.savez(draft := Path(folder, path.name), allow_pickle=False, weights=self._weights, **{key: names})
            draft.replace(path)
        return self

    def _known(self, features: Features) -> list[int]:
        return sorted(self._rows[each] for each in features if each in self._rows)

    def chances(self, features: Features, among: Iterable[str] | None = None) -> dict[str, float]:
        """Of each label, likeliest first. Features that it never saw make it less sure of any."""
        labels = [each for each in (self._labels if among is None else among) if each in self._labels]
        scores = (
            self._weights[self._known(features)].sum(0)[[self._labels[each] for each in labels]] * len(features) ** -0.5
        )
        found = zip(labels, _softmax(scores).tolist() if labels else (), strict=True)
        return dict(sorted(found, key=lambda each: -each[1]))


def _softmax(scores: np.ndarray) -> np.ndarray:
    odds: np.ndarray = np.exp(scores - scores.max())
    odds /= odds.sum()
    return odds
