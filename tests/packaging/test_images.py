"""Each image installs what its server imports, at pinned versions, and an analyst's installs no more."""

import runpy
import sys
import tomllib
from importlib import metadata

import grimp
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.recordings import ROOT

ANALYSTS = ("data_analyst", "financial_analyst", "news_analyst")


@pytest.fixture
def listed(monkeypatch, capsys):
    """The requirements that a package's Dockerfile installs."""
    monkeypatch.chdir(ROOT)

    def read(package):
        dockerfile = ROOT / ("services" if package in ANALYSTS else "") / package / "Dockerfile"
        for line in dockerfile.read_text().splitlines():
            if line.startswith("RUN python list-dependencies "):
                monkeypatch.setattr(sys, "argv", line.split()[2:4])
                runpy.run_path("deploy/list-dependencies")
        return set(map(Requirement, capsys.readouterr().out.splitlines()))

    return read


@pytest.fixture(scope="module")
def imported():
    """For each analyst, the outside packages that it or the core imports, with the distributions that hold them."""
    ours, holders = ("advisor_core", *ANALYSTS), metadata.packages_distributions()
    graph = grimp.build_graph(*ours, include_external_packages=True, cache_dir=None)

    def outside(package):
        modules = {package, *graph.find_descendants(package)}
        names = {name.partition(".")[0] for m in modules for name in graph.find_modules_directly_imported_by(m)}
        return {name: set(map(canonicalize_name, holders[name])) for name in names - {*ours, *sys.stdlib_module_names}}

    return {analyst: outside("advisor_core") | outside(analyst) for analyst in ANALYSTS}


def installed_by(requirements):
    """The distributions that pip would install."""
    seen, waiting = set(), list(requirements)
    while waiting:
        wanted = waiting.pop()
        for extra in ("", *wanted.extras):
            if (key := (canonicalize_name(wanted.name), extra)) not in seen:
                seen.add(key)
                needs = map(Requirement, metadata.requires(wanted.name) or ())
                waiting += [need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})]
    return {name for name, _ in seen}


@pytest.mark.parametrize("analyst", ANALYSTS)
def test_an_analysts_image_covers_its_imports_and_lists_nothing_else(listed, imported, analyst):
    requirements = listed(analyst)
    installed = installed_by(requirements)
    missing = [name for name, holders in imported[analyst].items() if not holders & installed]
    assert missing == [], "add them to [tool.advisor.images] in pyproject.toml"
    assert {requirement.name for requirement in requirements} <= set().union(*imported[analyst].values())
    assert not {"plotly", "openpyxl"} & installed


def test_the_orchestrators_image_installs_every_dependency_at_a_pinned_version(listed):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if line and not line.startswith("#")]
    requirements = listed("orchestrator")
    assert requirements == set(map(Requirement, project["dependencies"]))
    for needed in requirements:
        versions = [next(iter(pin.specifier)).version for pin in pins if pin.name == canonicalize_name(needed.name)]
        assert versions, f"{needed.name} has no pin: run `make pins`"
        assert all(version in needed.specifier for version in versions), needed
