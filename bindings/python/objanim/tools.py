"""The tools that work on files. Each does what the command of the same name does."""

import dataclasses
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypeVar

from . import _native
from .arguments import (
    Parking,
    Paths,
    State,
    feed_arguments,
    name_list,
    parking_list,
    path_list,
    xplane_folder,
)
from .errors import Error, ScriptError, StrPath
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

_Report = TypeVar(
    "_Report", Change, ControlReport, Difference, ExportReport, Figures, Finding, Lod, Outcome
)


def _from_json(kind: type[_Report], members: dict[str, Any], /, **more: Any) -> _Report:
    """Takes the members that a report has fields for, and makes its paths `Path`s."""
    members = {field.name: (members | more)[field.name] for field in dataclasses.fields(kind)}
    for name, value in members.items():
        if name.endswith("path") and value is not None:
            members[name] = Path(value)
    return kind(**members)


def check(
    *paths: StrPath,
    scripts: bool | None = None,
    native: bool = False,
    select: str | Sequence[str] = (),
    ignore: str | Sequence[str] = (),
    xplane: StrPath | None = None,
    datarefs: Paths = (),
    park: Parking = None,
    fix: bool = False,
    unsafe_fixes: bool = False,
) -> CheckReport:
    """Checks objects, aircraft and folders, each under the `objanim.toml` nearest to it.

    A file that cannot be read is a finding. `select` and `ignore` name rules or groups of them.
    `fix` mends what has only one reading, and with `unsafe_fixes` it makes guesses too. `native` and
    `park` are as for `open`.
    """
    if not paths:
        raise Error("name a path")
    if unsafe_fixes and not fix:
        raise Error("`unsafe_fixes` goes with `fix`")
    options = {
        "xplane": xplane_folder(xplane),
        "datarefs": path_list(datarefs),
        "scripts": scripts,
        "native": native,
        "select": name_list(select),
        "ignore": name_list(ignore),
        "park": parking_list(park),
        "fix": fix,
        "unsafe_fixes": unsafe_fixes,
    }
    report = json.loads(_native.check(paths, options))
    findings = []
    for finding in report["findings"]:
        for place in [finding, *finding.get("places", [])]:
            findings.append(_from_json(Finding, place))
    return CheckReport(findings, report["passed"], report["fixed"])


def wiring(
    aircraft: StrPath,
    *,
    controls: str | Sequence[str] = (),
    state: State | None = None,
    after: tuple[StrPath, str] | None = None,
    native: bool = False,
    thorough: bool = False,
    seed: int = 0,
    xplane: StrPath | None = None,
    datarefs: Paths = (),
    write_tests: StrPath | None = None,
    force: bool = False,
) -> WiringReport:
    """Runs the scripts of an aircraft's `.acf`, operates each control, and tells what it does.

    With `controls`, it operates only those whose tooltip, command or dataref holds such a text.
    `after` is a test file and the name of a sequence in it, which is done first.
    """
    options = {
        "xplane": xplane_folder(xplane),
        "datarefs": path_list(datarefs),
        "state": state,
        "controls": name_list(controls),
        "after": after,
        "native": native,
        "thorough": thorough,
        "seed": seed,
        "write_tests": write_tests,
        "force": force,
    }
    report, findings, notes, passed = json.loads(_native.wiring(aircraft, options))
    folder = Path(aircraft).parent
    tried = [
        _from_json(ControlReport, control, path=folder / control["object"], kind=control["type"])
        for control in report["controls"]
    ]
    errors = [
        ScriptError(error["message"], folder / error["path"], error["line"])
        for error in report["script_errors"]
    ]
    return WiringReport(tried, errors, notes, passed, [_from_json(Finding, it) for it in findings])


def diff(
    old: StrPath,
    new: StrPath,
    *,
    tolerance_mm: float = 1,
    appearance: bool = False,
    scripts: bool = False,
    xplane: StrPath | None = None,
) -> list[Difference]:
    """Compares two objects, aircraft or folders. The list is empty if they behave alike.

    With `scripts`, each aircraft is also run and operated, and what follows is compared.
    """
    lists = xplane_folder(xplane)
    found = json.loads(_native.diff((old, new), tolerance_mm / 1000, appearance, scripts, lists))
    return [
        _from_json(Difference, difference, old_path=old_path, new_path=new_path)
        for old_path, new_path, difference in found
    ]


def export(
    source: StrPath,
    output: StrPath,
    *,
    values: Mapping[str, float] | None = None,
    scripts: bool | None = None,
    native: bool = False,
    state: State | None = None,
    clip: str | None = None,
    plugins: Paths = (),
    timelines: Paths = (),
    xplane: StrPath | None = None,
    origin: tuple[float, float] | None = None,
    park: Parking = None,
    seconds: float | None = None,
    distance: float | None = None,
    dataref: str | None = None,
    picks: str | Sequence[str] = (),
    driver: StrPath | None = None,
    loops: bool | None = None,
    tolerance_mm: float | None = None,
    method: Literal["rigid", "shapes", "flipbook"] | None = None,
    frames: int | None = None,
    megabytes: float | None = None,
    lods: bool = True,
    scale: float | None = None,
    heading: float | None = None,
    joint_datarefs: str | None = None,
    outside_textures: bool = False,
    force: bool = False,
) -> ExportReport:
    """Writes an object as a `.glb` and back, a character as a `.obj`, or a plugin as a `.lua`."""
    options = {
        "feeds": feed_arguments(
            scripts, native, state, None, values, clip, plugins, timelines, xplane, ()
        ),
        "airport": {"origin": origin, "park": parking_list(park)},
        "seconds": seconds,
        "distance": distance,
        "dataref": dataref,
        "picks": name_list(picks),
        "driver": driver,
        "loops": loops,
        "tolerance_mm": tolerance_mm,
        "method": method,
        "frames": frames,
        "megabytes": megabytes,
        "lods": lods,
        "scale": scale,
        "heading": heading,
        "joint_datarefs": joint_datarefs,
        "outside_textures": outside_textures,
        "force": force,
    }
    report, warnings = json.loads(_native.export((source, output), options))
    return _from_json(ExportReport, report, warnings=warnings)


def run_tests(
    *paths: StrPath,
    xplane: StrPath | None = None,
    datarefs: Paths = (),
    native: bool = False,
    coverage: StrPath | None = None,
) -> list[Outcome]:
    """Runs `.test.toml` files, and those in folders, as `objanim test` does.

    `coverage` names a file for the scripts' lines that ran, in LCOV's format.
    """
    outcomes = []
    lists = xplane_folder(xplane), path_list(datarefs)
    for outcome in json.loads(_native.test(paths, *lists, native, coverage)):
        failures = []
        for failure in outcome["failures"]:
            message = f"expected {failure['expected']}, but found {failure['actual']}"
            failures.append(Error(message, outcome["path"], failure["line"]))
        outcomes.append(_from_json(Outcome, outcome, failures=failures))
    return outcomes


def rename(
    names: Mapping[str, str],
    *paths: StrPath,
    everywhere: bool = False,
    objects_only: bool = False,
    merge: bool = False,
    write: bool = False,
) -> list[Change]:
    """Renames datarefs, commands, and namespaces, which end in `/`. Only `write` changes files."""
    pairs = list(names.items())
    changes = json.loads(_native.rename(pairs, paths, everywhere, objects_only, merge, write))
    return [_from_json(Change, change) for change in changes]


def optimize(*paths: StrPath, write: bool = False, lods: bool = False) -> OptimizeReport:
    """Makes objects cheaper, and proves that they still look alike. Only `write` changes files.

    `lods` also gives static objects levels of detail.
    """
    objects, left_alone = json.loads(_native.optimize(paths, write, lods))
    savings = []
    for path, saving in objects:
        before, after = (_from_json(Figures, saving[when]) for when in ("before", "after"))
        levels = [_from_json(Lod, level) for level in saving.get("lods", [])]
        savings.append(Saving(Path(path), before, after, levels))
    return OptimizeReport(savings, [Error(*error) for error in left_alone])
