"""List the templates in the source that a catalogue lacks, and the entries that the source no longer uses.

python -m scripts.missing_translations
"""

import ast
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from babel.messages.pofile import read_po

from advisor_core.languages import LANGUAGES
from advisor_core.messages import PLACEHOLDER
from orchestrator.language import FOLDER, entries

ROOT = Path(__file__).parents[1]
PACKAGES = ("advisor_core", "orchestrator", "services")
TRANSLATED = [lang for lang in LANGUAGES if lang != "en"]

TAKING_A_TEMPLATE = {"Message", "tr", "say", "note", "gap", "ours", "words", "sentence"}
"""As their first argument. An error's is left out: most are about a command or a file, and stay English."""
STAYING_ENGLISH = ("cli", "db", "ledger", "server", "serving", "tracking", "web")
FROM_DATA = "data"
"""The comment on an entry whose English comes from a source, such as an industry's name, or is put together."""


def _files(*patterns: str) -> list[Path]:
    return sorted(path for package in PACKAGES for pattern in patterns for path in (ROOT / package).rglob(pattern))


@cache
def _modules() -> dict[Path, ast.Module]:
    return {path.relative_to(ROOT): ast.parse(path.read_text(encoding="utf-8")) for path in _files("*.py")}


def _calls(node: ast.AST) -> Iterator[ast.Call]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Call):
            yield child
        if not isinstance(child, ast.Raise):
            yield from _calls(child)


def templates() -> Iterator[tuple[Path, str]]:
    """Each literal with words in it that is passed as a template."""
    for path, module in _modules().items():
        for call in () if set(path.parts) & set(STAYING_ENGLISH) else _calls(module):
            name, first = getattr(call.func, "attr", None) or getattr(call.func, "id", ""), next(iter(call.args), None)
            text = first.value if name in TAKING_A_TEMPLATE and isinstance(first, ast.Constant) else None
            if isinstance(text, str) and re.search("[a-z]{2}", PLACEHOLDER.sub("", text)):
                yield path, text


def missing() -> list[str]:
    """The templates that some catalogue lacks."""
    return [f"{path}: {text}" for path, text in templates() if any(text not in entries(lang) for lang in TRANSLATED)]


def unused() -> list[str]:
    """The entries that stand nowhere in the source or its data files."""
    literals = {node.value for tree in _modules().values() for node in ast.walk(tree) if isinstance(node, ast.Constant)}
    data = "\n".join(path.read_text(encoding="utf-8") for path in _files("*.toml"))
    with (FOLDER / f"{TRANSLATED[0]}.po").open("rb") as file:
        ours = [str(entry.id) for entry in read_po(file) if entry.id and FROM_DATA not in entry.auto_comments]
    return [english for english in ours if english not in literals and english not in data]


if __name__ == "__main__":
    faults = [*(f"missing  {each}" for each in missing()), *(f"unused   {each}" for each in unused())]
    print("\n".join(faults) or "Nothing is missing.")
    sys.exit(bool(faults))
