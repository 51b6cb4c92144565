"""Learning from the files of `examples/` what a message's words stand for. It takes a second or two, on first use."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from importlib.resources import files
from itertools import chain

import numpy as np

PASSES, LEAST_STEPS, FIRST_STEP, LEAST_ERROR = 5, 40_000, 7.0, 0.01
KEPT = 0.6
"""The share of an example's features that a step sees, so that no label rests on one word."""
Features = Collection[str]


@cache
def examples_in(name: str) -> dict[str, list[str]]:
    """Each section's lines."""
    text = (files(__package__) / "examples" / f"{name}.txt").read_text("utf-8")
    _, *parts = re.split(r"^\[(\w+)\]$", text, flags=re.MULTILINE)
    return {label: lines.strip().splitlines() for label, lines in zip(parts[::2], parts[1::2], strict=True)}


class Classifier:
    """Multinomial logistic regression, by seeded stochastic gradient descent, so that every process learns the same."""

    def __init__(self, examples: Sequence[tuple[Features, str]]) -> None:
        seen = Counter(chain.from_iterable(features for features, _ in examples))
        self._rows = {each: at for at, each in enumerate(sorted(each for each, times in seen.items() if times > 1))}
        self._labels = {label: at for at, label in enumerate(sorted({label for _, label in examples}))}
        rows = [np.array(self._known(features), int) for features, _ in examples]
        self._weights = weights = np.zeros((len(self._rows), len(self._labels)), np.float32)
        shuffler = np.random.default_rng(0)
        passes = max(PASSES, min(LEAST_STEPS // len(rows), PASSES**2))
        order = np.concatenate([shuffler.permutation(len(rows)) for _ in range(passes)])
        for at, step in zip(order.tolist(), np.linspace(FIRST_STEP, 0, len(order)).tolist(), strict=True):
            kept, scale = rows[at][shuffler.random(len(rows[at])) < KEPT], len(examples[at][0]) ** -0.5
            error = _softmax(weights[kept].sum(0) * (scale / KEPT))
            error[self._labels[examples[at][1]]] -= 1
            if error.min() < -LEAST_ERROR:
                weights[kept] -= step * scale * error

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
