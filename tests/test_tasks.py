"""Each application stands behind its `Task`."""

import re
import shutil
import subprocess
import sys

import pytest

from tests.helpers import FIXTURES, ROOT

USE = """
import pkgutil, elcrf_allennlp as package
for found in pkgutil.walk_packages(package.__path__, "elcrf_allennlp."):
    __import__(found.name)
from elcrf_allennlp.commands.cli import run
run(["extract", "{}/released/format_1/{}.tar.gz", "{}/note.txt"])
"""


@pytest.mark.release
@pytest.mark.parametrize(
    ("gone", "other"), [(["handover"], "citation"), (["references", "recipes"], "handover")]
)
def test_without_one_application_the_rest_works(tmp_path, gone, other):
    package = shutil.copytree(
        ROOT / "elcrf_allennlp", tmp_path / "elcrf_allennlp", ignore=shutil.ignore_patterns(*gone)
    )
    tasks = package / "tasks.py"
    tasks.write_text(re.sub(rf"(?i).*\b{gone[0]}[.(].*\n", "", tasks.read_text()))
    program = USE.format(FIXTURES, other, FIXTURES)
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0 and '"spans"' in done.stdout, done.stderr
