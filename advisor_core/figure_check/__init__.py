"""The figure check: every figure in a model's prose must be a fact that its sentence names."""

from advisor_core.figure_check.checker import SentenceSplitter, check, split_sentences
from advisor_core.figure_check.evidence import Evidence
from advisor_core.figure_check.problems import Problem
from advisor_core.figure_check.reading import fill

__all__ = ["Evidence", "Problem", "SentenceSplitter", "check", "fill", "split_sentences"]
