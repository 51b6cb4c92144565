import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.recordings import ROOT


@dataclass
class ProductCopy:
    """The source in another folder, which a test extends as a contributor would."""

    root: Path

    def add_file(self, path, text):
        assert not (self.root / path).exists()
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text, encoding="utf-8")

    def add_line(self, path, line, after):
        """Put one line under the only one that holds `after`."""
        lines = (self.root / path).read_text(encoding="utf-8").split("\n")
        [at] = [number for number, each in enumerate(lines) if after in each]
        assert "\n" not in line
        (self.root / path).write_text("\n".join([*lines[: at + 1], line, *lines[at + 1 :]]), encoding="utf-8")

    def python(self, *arguments):
        """What Python prints, run on the copy."""
        paths = {"PYTHONPATH": os.pathsep.join([str(self.root), str(self.root / "services")])}
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=self.root, env=os.environ | paths, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def advisor(self, *arguments):
        return self.python("-m", "orchestrator.cli", *arguments)


@pytest.fixture
def product_copy(tmp_path):
    for package in ("advisor_core", "orchestrator", "services"):
        shutil.copytree(ROOT / package, tmp_path / "copy" / package)
    return ProductCopy(tmp_path / "copy")
