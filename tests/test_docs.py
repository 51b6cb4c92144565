import re
import subprocess
import sys

import pytest

from tests.support.recordings import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_reference_matches_the_code():
    # In a process of its own, so that settings which tests declare are not listed.
    program = "from scripts.write_reference import *; raise SystemExit(reference() != PAGE.read_text('utf-8'))"
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT)
    assert done.returncode == 0, "run python -m scripts.write_reference"


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_pages_that_the_code_names_exist():
    files = subprocess.run(["git", "grep", "-hoE", r"docs/[a-z-]+\.md"], cwd=ROOT, capture_output=True, text=True)
    if files.returncode > 1:
        pytest.skip("this is not a git checkout")
    assert [name for name in set(files.stdout.split()) if not (ROOT / name).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
