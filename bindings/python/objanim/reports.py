"""What the tools report."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from .errors import Error, ScriptError


@dataclass(frozen=True)
class Finding:
    """One thing that `check` has found. It prints as `file:line:column: severity: message`."""

    path: Path
    line: int
    column: int
    rule: str
    severity: Literal["note", "warning", "error"]
    message: str
    help: str | None

    def __str__(self) -> str:
        place = f"{self.path}:{self.line}:{self.column}"
        return f"{place}: {self.severity}: {self.message} [{self.rule}]"


@dataclass(frozen=True)
class CheckReport:
    findings: list[Finding]
    passed: bool
    """Whether the command would end with status 0."""
    fixed: int
    """How many findings were mended. They are not among the others."""


@dataclass(frozen=True)
class ControlReport:
    """What `wiring` saw of one control."""

    path: Path
    line: int
    kind: str
    tooltip: str
    names: list[str]
    verdict: str
    """As in the command's JSON, such as `works` or `dead`."""
    reason: str | None
    changes: list[str]
    """The datarefs that it changed."""
    moves: bool
    """Whether a part moved, appeared or lit up."""
    after: list[str]
    """What had to be done first, such as `click Guard`."""


@dataclass(frozen=True)
class WiringReport:
    controls: list[ControlReport]
    script_errors: list[ScriptError]
    notes: list[str]
    """What bears on every verdict, such as a plugin that could not be run."""
    passed: bool
    """Whether no control is dead or unreliable, and no script has an error of its own."""
    findings: list[Finding]
    """All that is wrong, including the values that went wrong while exploring."""


@dataclass(frozen=True)
class Difference:
    """One way in which two versions differ. A file that was added or removed has only one path."""

    old_path: Path | None
    new_path: Path | None
    kind: str
    """As in the command's JSON, such as `motion` or `manipulator`."""
    message: str
    part: str | None
    """The nearest dataref that acts on what differs."""
    old_lines: list[int]
    new_lines: list[int]
    distance_mm: float | None


@dataclass(frozen=True)
class ExportReport:
    counts: dict[str, int]
    errors_mm: dict[str, float]
    """For a baked character, how far its joints and its skin are from the model's."""
    left_out: list[str]
    """What was not carried over whole."""
    warnings: list[str]
    """What is wrong with the input."""


@dataclass(frozen=True)
class Outcome:
    """One test of a `.test.toml` file."""

    path: Path
    line: int
    name: str
    failures: list[Error]
    """It is empty if the test passed."""


@dataclass(frozen=True)
class Change:
    """A name in a file. If `new` is `None`, it must be looked at by hand."""

    path: Path
    line: int
    old: str
    new: str | None


@dataclass(frozen=True)
class Figures:
    """What an object costs X-Plane."""

    vertices: int
    triangles: int
    draws: int
    transforms: int
    file_bytes: int
    instanced: bool


@dataclass(frozen=True)
class Lod:
    """A level of detail, which is drawn from `near` to `far` metres."""

    near: float
    far: float
    triangles: int
    error_mm: float


@dataclass(frozen=True)
class Saving:
    path: Path
    before: Figures
    after: Figures
    lods: list[Lod]


@dataclass(frozen=True)
class OptimizeReport:
    objects: list[Saving]
    left_alone: list[Error]
    """Why each other object could not be read, written or proved alike."""
