"""Runs the example plugin, and holds each piece of its instance against its joint in the rig.

plugin.py OBJANIM AIRCRAFT.acf
"""

import json
import math
import re
import subprocess
import sys
from pathlib import Path

objanim, aircraft = sys.argv[1], Path(sys.argv[2])
crew = aircraft.parent / "plugins/crew"


def play(*arguments):
    command = [objanim, "run", *arguments, "--fps=32", "--seconds=3", "--format=json"]
    return [json.loads(line) for line in subprocess.check_output(command).splitlines()]


joint, joint_of_line = None, {}
for number, line in enumerate((crew / "crew.obj").read_text().splitlines(), 1):
    if name := re.search(r"acme/crew/joint(\d+)", line):
        joint = int(name[1])
    joint_of_line[number] = joint

# The plugin's first frame is the one after time 0.
speeds = "".join(f"{frame / 32},{1.5 - 1.5 * math.cos((frame + 1) / 32)}\n" for frame in range(97))
(crew / "speed.csv").write_text("time,crew/speed\n" + speeds)
expected = play(crew / "crew_walk.toml", "--timeline", crew / "speed.csv")
shin = [
    node["matrix"][14] for frame in expected for node in frame["nodes"] if node["name"] == "shin.L"
]
assert max(shin) - min(shin) > 0.2

for frame, rig in zip(play(aircraft, "--native")[1:], expected[:-1], strict=True):
    pieces = [draw for draw in frame["draws"] if draw["object"] == "crew.obj"]
    assert len(pieces) >= 10 and all(piece["visible"] for piece in pieces)
    for piece in pieces:
        # The character stands 5 m east of the aircraft.
        piece["matrix"][12] -= 5
        matrix = rig["nodes"][joint_of_line[piece["line"]]]["matrix"]
        assert math.dist(piece["matrix"], matrix) < 1e-4, (frame["time"], piece, matrix)
