"""The product, installed outside the checkout. Its dependencies are borrowed from the tests' own environment."""

import json
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from pathlib import Path

import pytest

from tests.support.recordings import ROOT
from tests.support.servers import program

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PACKAGES = [ROOT / folder for folder in PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]]
NEVER_SHIPPED = (".*", "__pycache__", "Dockerfile")
OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir")


def run(*command, cwd):
    ran = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran


@pytest.fixture(scope="module", autouse=True)
def our_files():
    """Each package's files, listed before anything is built, since the tree may be edited meanwhile."""
    return {package.name: files_in(package) for package in PACKAGES}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """Only what `.dockerignore` lets into an image's build, so that what works from here works there."""
    folder = tmp_path_factory.mktemp("source")
    rules = (ROOT / ".dockerignore").read_text().splitlines()
    ignored = shutil.ignore_patterns(*(rule.removeprefix("**/") for rule in rules if rule.startswith("**/")))
    for name in (rule[1:] for rule in rules if rule.startswith("!")):
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=ignored)
        else:
            (folder / name).parent.mkdir(exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    """Built from the source distribution, so that a file missing from either is missed."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, cwd=source)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def git_url(source, tmp_path_factory):
    git, folder = program("git"), tmp_path_factory.mktemp("repository")
    shutil.copytree(source, folder, dirs_exist_ok=True)
    shutil.copy(ROOT / ".gitignore", folder)
    nobody = ("-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    for arguments in (["init"], ["add", "."], [*nobody, "commit", "--message", "Everything"]):
        run(git, *arguments, cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("origin", ["wheel", "git_url"])
def test_installed_elsewhere_it_has_every_file_and_runs_the_demo(request, origin, our_files, tmp_path):
    venv.create(tmp_path / "venv", symlinks=True)
    scripts, (installed,) = tmp_path / "venv" / "bin", (tmp_path / "venv").glob("lib/*/site-packages")
    # Python does not follow the .pth files of a folder that is added like this, so the checkout stays out of reach.
    (installed / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    install = [scripts / "python", "-m", "pip", "install", *OFFLINE, "--no-compile", "--ignore-installed"]
    run(*install, request.getfixturevalue(origin), cwd=tmp_path)

    for package, files in our_files.items():
        assert files_in(installed / package) == files
    assert all((scripts / name).exists() for name in PROJECT["project"]["scripts"])
    where = run(scripts / "python", "-c", "import data_analyst; print(data_analyst.__file__)", cwd=tmp_path)
    assert Path(where.stdout).is_relative_to(installed)

    demo = run(scripts / "advisor", "advise", "--demo", "--json", cwd=tmp_path)
    report = json.loads(demo.stdout)
    assert report["rating"] in ("BUY", "HOLD", "SELL")
    assert {"price", "revenue", "news_tone"} <= set(report["facts"])


def files_in(package):
    paths = (path.relative_to(package) for path in package.rglob("*") if path.is_file())
    return {path for path in paths if not any(Path(part).match(name) for part in path.parts for name in NEVER_SHIPPED)}


def test_the_wheel_holds_our_packages_and_the_licence_and_nothing_else(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.partition("/")[0] for name in names if ".dist-info/" not in name} == {p.name for p in PACKAGES}
    assert any(name.endswith(".dist-info/licenses/LICENSE") for name in names)
