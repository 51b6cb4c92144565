"""List the English in the source that the catalogues lack, and the entries that the source no longer uses.

    python -m scripts.missing_translations        what is passed to a translating function; exits 1 if any is missing
    python -m scripts.missing_translations --all  also every other literal that reads like a label or a sentence

The longer list is for a person to read: it holds prompts, help and log messages too, which stay English.
"""

import ast
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from orchestrator.language import LANGUAGES, translate
from orchestrator.language.catalogue import catalogue, tables
from orchestrator.language.templates import PLACEHOLDER

ROOT = Path(__file__).parents[1]
PACKAGES = ("advisor_core", "orchestrator", "services")
TRANSLATED = [lang for lang in LANGUAGES if lang != "en"]

TRANSLATORS = {"tr": 0, "translate": 0, "say": 0, "sentence": 0, "words": 0, "heading": 1, "bullets": 1, "Signal": 1}
"""Functions that translate an argument, with its position."""
NOT_IN_THE_SOURCE = ("composed", "industries")
"""The tables whose English is put together by code or comes from data."""
_HOLE = "X"
_WORDING = re.compile(r"[A-Z][a-z]+(?:[ ,:'-].*)?|X [a-z]+ .*")
_WORD = re.compile(r"[A-Za-z]{2,}")


@cache
def _modules() -> dict[Path, ast.Module]:
    paths = sorted(path for package in PACKAGES for path in (ROOT / package).rglob("*.py"))
    return {path.relative_to(ROOT): ast.parse(path.read_text(encoding="utf-8")) for path in paths}


def _is_documentation(node: ast.AST) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_docstring or (isinstance(node, ast.keyword) and node.arg in ("examples", "help"))


def _texts(node: ast.AST) -> Iterator[str]:
    """Each string under a node but its documentation, with a letter for each of an f-string's values."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(str(part.value) if isinstance(part, ast.Constant) else _HOLE for part in node.values)
        for part in node.values:
            yield from _texts(part) if isinstance(part, ast.FormattedValue) else ()
    elif isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node.value
    elif not _is_documentation(node):
        for child in ast.iter_child_nodes(node):
            yield from _texts(child)


def passed_for_translation() -> Iterator[tuple[Path, str]]:
    """Each literal that is an argument of a translating function."""
    for path, module in _modules().items():
        for call in (node for node in ast.walk(module) if isinstance(node, ast.Call)):
            name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
            if name in TRANSLATORS and len(call.args) > TRANSLATORS[name]:
                argument = call.args[TRANSLATORS[name]]
                if isinstance(argument, ast.Constant):
                    yield from ((path, text) for text in _texts(argument) if _WORD.search(text))


def missing() -> list[str]:
    """The literals that are passed for translation, and that some catalogue lacks."""
    return [
        f"{path}: {text}"
        for path, text in passed_for_translation()
        if any(text not in catalogue(lang).entries for lang in TRANSLATED)
    ]


def perhaps_missing() -> list[str]:
    """Every other literal that reads like wording and that `translate` leaves as it is."""
    shapes = {PLACEHOLDER.sub(_HOLE, english) for english in catalogue("ko").entries}
    return [
        f"{path}: {text}"
        for path, module in _modules().items()
        for text in dict.fromkeys(_texts(module))
        if _WORDING.fullmatch(shape := PLACEHOLDER.sub(_HOLE, text))
        and shape not in shapes
        and translate(shape, "ko") == shape
    ]


def unused() -> list[str]:
    """The entries with a run of words that stands nowhere in the source, its data files or its templates."""
    texts = [text for module in _modules().values() for text in _texts(module)]
    for pattern in ("*.toml", "*.html"):
        paths = (path for package in PACKAGES for path in (ROOT / package).rglob(pattern))
        texts += [path.read_text(encoding="utf-8") for path in paths if path.parent.name != "language"]
    source = "\n".join(texts).casefold()
    return [
        english
        for name, table in tables("es").items()
        if name not in NOT_IN_THE_SOURCE
        for english in table
        if not all(run.strip(" .,:()").casefold() in source for run in PLACEHOLDER.split(english)[::2])
    ]


if __name__ == "__main__":
    if sys.argv[1:] not in ([], ["--all"]):
        sys.exit(__doc__)
    faults = [*(f"missing  {each}" for each in missing()), *(f"unused   {each}" for each in unused())]
    doubts = [f"perhaps  {each}" for each in perhaps_missing()] if sys.argv[1:] else []
    print("\n".join([*faults, *doubts]) or "Nothing is missing.")
    sys.exit(bool(faults))
