"""What a scene is made of, and where all of that is.

Lengths are metres, with +X right, +Y up and +Z aft. A matrix is 4 by 4 and takes column vectors, so
`matrix @ [x, y, z, 1]` moves a point, and `matrix[:3, 3]` is the translation.
"""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Object:
    """An OBJ8 file's vertex table."""

    path: Path
    positions: Floats = field(repr=False)
    """A row of three for each vertex."""
    normals: Floats = field(repr=False)
    uvs: Floats = field(repr=False)
    """From the texture's bottom left corner."""


@dataclass(frozen=True, eq=False)
class Draw:
    """A line of an object that draws or places something, such as `TRIS` or a light."""

    object: Object
    line: int
    text: str
    lod: int
    """Counted from 0."""
    datarefs: list[str]
    """Those that move, show or hide it, the nearest first."""
    triangles: NDArray[np.uint32] = field(repr=False)
    """A row for each triangle, with three rows of the object's vertices, clockwise."""
    placement: int | None = None
    """In an airport, its place among `Scene.placements()`."""


@dataclass(frozen=True)
class Placement:
    """One object at one place in an airport, at one moment."""

    object: str
    """As the scenery names it."""
    found: bool
    """Whether its file was found and read. Otherwise a box stands for it."""
    longitude: float
    latitude: float
    heading: float
    """In degrees clockwise from true north."""
    position: list[float]
    values: dict[str, float] = field(default_factory=dict)
    """The datarefs for which it has values of its own."""


@dataclass(frozen=True)
class Control:
    """A manipulator."""

    path: Path
    line: int
    kind: str
    """Its keyword without `ATTR_manip_`, such as `drag_axis`."""
    tooltip: str
    names: list[str]
    """The datarefs that it writes, or the commands that it fires."""


@dataclass(frozen=True, eq=False)
class Pose:
    """A copy of where a scene's draws and joints are at one moment."""

    matrices: Floats
    """One for each of `Scene.draws`. It takes the draw's vertices to where they are now."""
    visible: NDArray[np.bool_]
    """Each draw's show and hide flag, whatever its LOD."""
    light_levels: Floats
    """Each draw's `ATTR_light_level` from 0 to 1, or NaN where the simulator chooses."""
    joints: Floats
    """A matrix for each of `Scene.joints`."""


@dataclass(frozen=True, eq=False)
class Part:
    """Where the part that a dataref drives is at one moment."""

    matrix: Floats
    rest: Floats
    """Its matrix when every dataref is 0."""
    visible: bool

    @property
    def moved(self) -> Floats:
        """From its pivot at rest to its pivot now."""
        return self.matrix[:3, 3] - self.rest[:3, 3]

    @property
    def turned(self) -> float:
        """The degrees between its rest pose and now, from 0 to 180."""
        turn = self.matrix[:3, :3].astype(float) @ self.rest[:3, :3].T
        sine = np.linalg.norm(turn - turn.T) / np.sqrt(8)
        return float(np.degrees(np.arctan2(sine, (np.trace(turn) - 1) / 2)))
