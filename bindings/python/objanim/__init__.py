"""Check, evaluate and play X-Plane OBJ8 objects without starting the simulator.

>>> import objanim
>>> gear = objanim.open("objs/landing_gear.obj")
>>> gear.set("sim/flightmodel2/gear/deploy_ratio[0]", 0.5)
>>> gear.pose().matrices.shape[1:]
(4, 4)
"""

from . import _native
from .errors import Error, ExistsError, ScriptError
from .parts import Control, Draw, Object, Part, Placement, Pose
from .reports import (
    Change,
    CheckReport,
    ControlReport,
    Difference,
    ExportReport,
    Figures,
    Finding,
    Lod,
    OptimizeReport,
    Outcome,
    Saving,
    WiringReport,
)
from .scene import Scene, open
from .tools import check, diff, export, optimize, rename, run_tests, wiring

__version__ = _native.VERSION

__all__ = [
    "Change",
    "CheckReport",
    "Control",
    "ControlReport",
    "Difference",
    "Draw",
    "Error",
    "ExistsError",
    "ExportReport",
    "Figures",
    "Finding",
    "Lod",
    "Object",
    "OptimizeReport",
    "Outcome",
    "Part",
    "Placement",
    "Pose",
    "Saving",
    "Scene",
    "ScriptError",
    "WiringReport",
    "check",
    "diff",
    "export",
    "open",
    "optimize",
    "rename",
    "run_tests",
    "wiring",
]
