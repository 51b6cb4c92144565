"""Tone against its baselines, on the Financial PhraseBank (Malo, Sinha, Korhonen, Wallenius and Takala, 2014).

    python -m benchmarks.tone [SENTENCES] [--loughran-mcdonald CSV]

The set is for measuring only, so this prints totals and never a sentence: reading the errors would tune the rules.
"""

import argparse
import csv
import gzip
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import get_args

from advisor_core.briefs.news import Tone
from news_analyst.tone import Role, terms, tone_from, tone_of

SENTENCES = Path(__file__).parents[2] / "shared/market/tone/financial_phrasebank_75agree.txt.gz"

Judge = Callable[[str], Tone]


def own_word_list(sentence: str) -> Tone:
    """Our vocabulary with no rules: good and rising words, less bad and falling ones."""
    roles = Counter(term.role for term in terms(sentence))
    return tone_from(roles[Role.GOOD] + roles[Role.UP] - roles[Role.BAD] - roles[Role.DOWN])


def loughran_mcdonald(dictionary: Path) -> Judge:
    """The usual word list of finance, from its master dictionary, where a listed word has the year it was added."""
    with dictionary.open(newline="") as file:
        signs = {row["Word"]: (int(row["Positive"]) > 0) - (int(row["Negative"]) > 0) for row in csv.DictReader(file)}
    return lambda sentence: tone_from(sum(signs.get(word, 0) for word in re.findall("[A-Z]+", sentence.upper())))


def scores(labels: Sequence[str], answers: Sequence[str]) -> tuple[float, float]:
    """Accuracy and macro-F1."""
    right = Counter(label for label, answer in zip(labels, answers, strict=True) if label == answer)
    seen = Counter([*labels, *answers])
    return right.total() / len(labels), fmean(2 * right[tone] / (seen[tone] or 1) for tone in get_args(Tone))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sentences", nargs="?", type=Path, default=SENTENCES, help="lines of sentence@label")
    parser.add_argument("--loughran-mcdonald", type=Path, metavar="CSV", help="their master dictionary")
    options = parser.parse_args()
    if not options.sentences.is_file():
        parser.error(f"{options.sentences} is absent. Give the path of the PhraseBank's Sentences_75Agree.txt.")
    content = options.sentences.read_bytes()
    lines = (gzip.decompress(content) if options.sentences.suffix == ".gz" else content).splitlines()
    sentences, labels = zip(*(line.decode("latin-1").rsplit("@", 1) for line in lines if line), strict=True)

    judges: dict[str, Judge] = {"Always neutral": lambda _: "neutral", "Our words, with no rules": own_word_list}
    if options.loughran_mcdonald:
        judges["Loughran-McDonald word list"] = loughran_mcdonald(options.loughran_mcdonald)
    judges["Our rules"] = tone_of
    print(f"{len(labels)} sentences\n{'Method':30}Accuracy  Macro-F1")
    for name, judge in judges.items():
        accuracy, macro_f1 = scores(labels, [judge(sentence) for sentence in sentences])
        print(f"{name:30}{accuracy:8.1%}{macro_f1:10.3f}")


if __name__ == "__main__":
    main()
