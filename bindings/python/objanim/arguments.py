"""Arguments that several functions share, as the native module takes them."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal

from .errors import StrPath

State = Literal["zero", "cold", "parked", "flying"]
Paths = StrPath | Sequence[StrPath]
Parking = StrPath | Mapping[str, StrPath] | None


def xplane_folder(given: StrPath | None) -> StrPath | None:
    return given or os.environ.get("XPLANE_DIR") or None


def name_list(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def path_list(paths: Paths) -> Sequence[StrPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else paths


def parking_list(park: Parking) -> list[str]:
    if isinstance(park, Mapping):
        return [f"{stand}={os.fspath(aircraft)}" for stand, aircraft in park.items()]
    return [os.fspath(park)] if park else []


def feed_arguments(
    scripts: bool | None,
    native: bool,
    state: State | None,
    start: Mapping[str, float | str] | None,
    values: Mapping[str, float] | None,
    clip: str | None,
    plugins: Paths,
    timelines: Paths,
    xplane: StrPath | None,
    datarefs: Paths,
) -> dict[str, Any]:
    return {
        "scripts": scripts,
        "native": native,
        "state": state,
        "start": list((start or {}).items()),
        "values": list((values or {}).items()),
        "clip": clip,
        "plugins": path_list(plugins),
        "timelines": path_list(timelines),
        "xplane": xplane_folder(xplane),
        "datarefs": path_list(datarefs),
    }
