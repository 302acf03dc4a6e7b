import shutil
from pathlib import Path

import pytest

OBJS = Path(__file__).parents[3] / "objs"


@pytest.fixture(autouse=True)
def no_simulator(monkeypatch):
    monkeypatch.delenv("XPLANE_DIR", raising=False)


@pytest.fixture
def objs(tmp_path):
    """A copy of the samples, in a folder whose name has a blank and an accent."""
    return shutil.copytree(OBJS, tmp_path / "mes modèles")


@pytest.fixture
def lift(tmp_path):
    """A lift that rises 2 m, with a door on it that turns 90 degrees and hides when it is open."""
    path = tmp_path / "lift.obj"
    path.write_text(
        """I\n800\nOBJ
VT 1 0 0 0 0 1 0 0
VT 0 1 0 0 0 1 0.5 1
VT 0 0 0 0 0 1 0 0
IDX 2
IDX 1
IDX 0
ANIM_begin
ANIM_trans 0 0 0 0 2 0 0 1 acme/lift
TRIS 0 3
ANIM_rotate 0 1 0 0 90 0 1 acme/doors[1]
ANIM_hide 1 1 acme/doors[1]
ATTR_light_level 0 4 acme/lift
TRIS 0 3
ANIM_end
"""
    )
    return path
