"""Every command and piece of code in the manual runs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_the_page_runs(page, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", page.read_text(), re.DOTALL):
        if language == "python":
            exec(code, names)
        for line in re.findall(r"^(?:kemeny|cargo run --release --) (.*)", code, re.MULTILINE):
            done = subprocess.run(f"{sys.executable} -m kemeny {line}", shell=True, capture_output=True, env=os.environ)
            assert done.returncode == 0 and done.stdout, (line, done.stderr)


def test_the_output_that_the_manual_shows_is_printed():
    shown = 0
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for lines, output in re.findall(r"```sh\n([^`]*)```\s*```text\n(.*?)```", page.read_text(), re.DOTALL):
            first = re.search(r"^kemeny (.*)", lines, re.MULTILINE)[1]
            done = subprocess.run(f"{sys.executable} -m kemeny {first}", shell=True, capture_output=True, cwd=ROOT)
            assert done.stdout.decode().split() == output.split(), page
            shown += 1
    assert shown > 0
