"""The programs in the manual run as they are written."""

import re
import runpy
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[3] / "docs/python.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("number", range(3))
def test_a_program_runs(number, objs, monkeypatch):
    monkeypatch.chdir(objs.rename(objs.with_name("objs")).parent)
    Path("program.py").write_text(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)[number])
    runpy.run_path("program.py")
