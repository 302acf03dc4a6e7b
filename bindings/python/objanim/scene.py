"""An object, an aircraft, an airport or a character, to pose, play and operate."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import numpy as np

from . import _native
from .arguments import Parking, Paths, State, feed_arguments, name_list, parking_list
from .errors import Error, ScriptError, StrPath
from .parts import Control, Draw, Floats, Object, Part, Placement, Pose

Expected = float | str | Mapping[str, float]
Expectations = Mapping[str, Expected | Sequence[Expected]]


def open(
    path: StrPath,
    *,
    scripts: bool | None = None,
    native: bool = False,
    state: State | None = None,
    start: Mapping[str, float | str] | None = None,
    clip: str | None = None,
    plugins: Paths = (),
    timelines: Paths = (),
    xplane: StrPath | None = None,
    datarefs: Paths = (),
    origin: tuple[float, float] | None = None,
    park: Parking = None,
    fps: float = 60,
    errors: Literal["raise", "allow"] = "raise",
) -> "Scene":
    """Opens an OBJ8 object, an aircraft's `.acf`, a `.dsf` or a pack, a glTF model or a rig.

    `scripts` runs an aircraft's XLua and SASL scripts, in a sandbox. By default its `objanim.toml`
    decides. `state` is how the stand-in simulator starts, by default parked with scripts and
    otherwise at zero. `start` has values of the simulator's datarefs that replace the state's.
    `clip`, `plugins` and `timelines` play the scene, as with `objanim run`. `xplane` is the X-Plane
    folder, by default `XPLANE_DIR`, and `datarefs` are lists of the names of absent plugins.

    `native` also runs the compiled plugins of the aircraft or the pack. They have no sandbox, and
    can do whatever your program can.

    In an airport, `origin` is the longitude and the latitude at which X and Z are 0. `park` has
    an `.acf` for each stand's name, or is one `.acf` for every stand that has a jetway.

    An error in one of the files, and later in a script, is raised. With `errors="allow"` it is only
    added to `Scene.errors`.
    """
    if errors not in ("raise", "allow"):
        raise Error('`errors` must be "raise" or "allow"')
    if not 0 < fps < math.inf:
        raise Error("`fps` must be above 0")
    feeds = feed_arguments(
        scripts, native, state, start, None, clip, plugins, timelines, xplane, datarefs
    )
    airport = {"origin": origin, "park": parking_list(park)}
    return Scene(_native.Scene(path, feeds, airport, fps), errors == "raise")


def _matrices(buffer: bytearray) -> Floats:
    return np.frombuffer(buffer, np.float32).reshape(-1, 4, 4)


class Scene:
    """What `open` returns. Its methods act at once, and `run` and `until` let time pass.

    A name that nothing publishes or reads raises `Error`, with the name that was probably meant. A
    control is named by its tooltip, or else by its dataref or command. Where several have that
    label, `nth` picks one, counting from 1.
    """

    def __init__(self, native: _native.Scene, raises: bool) -> None:
        self._native = native
        self._raises = raises
        self._script_errors_raised = 0
        described = json.loads(native.describe())
        self._file_errors = [Error(*error) for error in described["errors"]]
        if raises and self._file_errors:
            first = self._file_errors[0]
            hint = '; errors="allow" opens it all the same'
            raise Error(first.message + hint, first.path, first.line)
        self._raise_script_error()

        self.objects: list[Object] = []
        """An aircraft has one for each attachment."""
        index_tables = []
        for member, path in enumerate(described["objects"]):
            vertices, indices = native.tables(member)
            rows = np.frombuffer(vertices, np.float32).reshape(-1, 8)
            self.objects.append(Object(Path(path), rows[:, :3], rows[:, 3:6], rows[:, 6:]))
            index_tables.append(np.frombuffer(indices, np.uint32))
        self.draws: list[Draw] = []
        """Those of every object and LOD, in the order of a `Pose`."""
        for member, line, text, lod, (first, count), datarefs, placement in described["draws"]:
            triangles = index_tables[member][first : first + count].reshape(-1, 3)
            draw = Draw(self.objects[member], line, text, lod, datarefs, triangles, placement)
            self.draws.append(draw)
        self.joints: list[str] = described["joints"]
        """The names of a character's joints."""
        self.controls = [Control(Path(path), *rest) for path, *rest in described["controls"]]
        """Its manipulators, in file order."""

    @property
    def datarefs(self) -> list[str]:
        """Every name in use so far. A command starts with `CMND=`."""
        return self._native.names()

    @property
    def time(self) -> float:
        """The seconds that have been run."""
        return self._native.time()

    @property
    def rig_state(self) -> str | None:
        """The name of the state that a rig is in, if it has states."""
        return self._native.rig_state()

    @property
    def errors(self) -> list[Error]:
        """Those in its files, and then each that a script has raised so far."""
        return [*self._file_errors, *self._script_errors()]

    def placements(self) -> list[Placement]:
        """Those of an airport, as they are now."""
        return [Placement(**fields) for fields in json.loads(self._native.placements())]

    def take_printed(self) -> list[str]:
        """The lines that scripts have printed since the last call."""
        return self._native.take_printed()

    def read(self, name: str) -> float | str:
        """The value of a dataref, or of one element, as in `name[1]`."""
        return self._native.read(name)

    def set(self, name: str, value: float) -> None:
        """Holds a dataref, or every element of `name[*]`, at a value, whoever else writes it."""
        self._native.set(name, value)

    def write(self, name: str, value: float | str) -> None:
        """Writes a dataref as a manipulator would. The script that owns it hears of that."""
        self._native.write(name, value)
        self._raise_script_error()

    def simulate(self, name: str, value: float | str) -> None:
        """Changes one of the simulator's datarefs as the simulator would, read-only or not."""
        self._native.simulate(name, value)

    def command(self, name: str, *, seconds: float = 0) -> None:
        """Begins a command, runs for so many seconds, and ends it."""
        self._native.hold_command(name, True)
        try:
            self.run(seconds)
        finally:
            self._native.hold_command(name, False)
        self._raise_script_error()

    @contextmanager
    def holding(
        self, label: str, *, nth: int | None = None, negative: bool = False
    ) -> Iterator[None]:
        """Keeps a control pressed during a `with` block. `negative` is its left or lower half."""
        self._native.press(label, nth, negative)
        try:
            self._raise_script_error()
            yield
        finally:
            self._native.release()
        self._raise_script_error()

    def click(self, label: str, *, nth: int | None = None, negative: bool = False) -> None:
        """Presses a control and lets it go. `negative` is its left or lower half."""
        with self.holding(label, nth=nth, negative=negative):
            pass

    def drag(self, label: str, by: float, across: float = 0, *, nth: int | None = None) -> None:
        """Drags a control by a part of its whole travel, so that 1 goes from end to end.

        `across` is the vertical part of a `drag_xy`, or the lift of a lever with detents.
        """
        with self.holding(label, nth=nth):
            self._native.drag((by, across))

    def wheel(self, label: str, notches: int, *, nth: int | None = None) -> None:
        """Turns the mouse wheel over a control, forwards if `notches` is positive."""
        self._native.wheel(label, nth, notches)
        self._raise_script_error()

    def click_panel(
        self,
        x: float,
        y: float,
        *,
        window: str | None = None,
        hold: float = 0,
        to: tuple[float, float] | None = None,
    ) -> None:
        """Clicks at a pixel of the panel or of a `window`, counted from its bottom left.

        The button stays down for `hold` seconds. With `to`, the pointer is dragged to that pixel.
        """
        self._native.use_panel((x, y), window, None)
        try:
            if to:
                self._native.drag_panel(to)
            self.run(hold)
        finally:
            self._native.release()
        self._raise_script_error()

    def wheel_panel(self, x: float, y: float, notches: int, *, window: str | None = None) -> None:
        """Turns the mouse wheel at a pixel of the panel or of a `window`."""
        self._native.use_panel((x, y), window, notches)
        self._raise_script_error()

    def run(self, seconds: float = 0, *, frames: int = 0) -> None:
        """Lets time pass. A part of a frame counts as a whole one."""
        if not 0 <= seconds < math.inf or frames < 0:
            raise Error("time can only run forwards, for a finite while")
        for _ in range(frames + self._native.frames_in(seconds)):
            self._native.next_frame()
            self._raise_script_error()

    def expect(self, values: Expectations) -> None:
        """Checks datarefs as a test file does, and raises `AssertionError` with those that differ.

        A value is a number, a string, `{"min": 1, "max": 2}`, `{"near": 800, "within": 50}`, or a
        list of an array's first elements. A value of the simulator's that nothing computes or could
        write is never as expected, since it proves nothing.
        """
        if unmet := self._unmet(values):
            raise AssertionError("\n".join(unmet))

    def until(self, values: Expectations, *, timeout: float = 60) -> None:
        """Lets time pass until all are as `expect` wants them, for `timeout` seconds at most."""
        if not 0 <= timeout < math.inf:
            raise Error("`timeout` must be a finite number of seconds")
        for _ in range(self._native.frames_in(timeout)):
            if not self._unmet(values):
                return
            self.run(frames=1)
        if unmet := self._unmet(values):
            raise AssertionError("\n".join([f"after {timeout} s:", *unmet]))

    def fired(self, command: str) -> None:
        """Raises `AssertionError` unless a command was pressed since this was last asked of it."""
        if unmet := self._native.unfired(command):
            raise AssertionError(unmet)

    def shows(self, text: str) -> None:
        """Raises `AssertionError` unless a text on the panel, or in an open window, holds this."""
        unmet = self._native.unshown(text)
        self._raise_script_error()
        if unmet:
            raise AssertionError(unmet)

    def _unmet(self, values: Expectations) -> list[str]:
        single: dict[str, object] = {}
        for name, expected in values.items():
            if isinstance(expected, Sequence) and not isinstance(expected, str):
                single |= {f"{name}[{index}]": element for index, element in enumerate(expected)}
            else:
                single[name] = expected
        unmet = [self._native.unmet(name, json.dumps(value)) for name, value in single.items()]
        return [words for words in unmet if words]

    def pose(self) -> Pose:
        """Where everything is at the present values."""
        matrices, visible, levels, joints = self._native.pose()
        return Pose(
            _matrices(matrices),
            np.frombuffer(visible, np.bool_),
            np.frombuffer(levels, np.float32),
            _matrices(joints),
        )

    def part(
        self, dataref: str, *, near: Sequence[float] | None = None, nth: int | None = None
    ) -> Part:
        """The part that a dataref drives. Of several, `near` picks by the pivot, and then `nth`."""
        if near is not None and len(near) != 3:
            raise Error("`near` must have three numbers")
        if nth is not None and nth < 1:
            raise Error("`nth` counts from 1")
        selector = dataref
        if near is not None:
            selector += "@" + ",".join(str(coordinate) for coordinate in near)
        if nth is not None:
            selector += f"#{nth}"
        buffer, visible = self._native.part(selector)
        matrix, rest = _matrices(buffer)
        return Part(matrix, rest, visible)

    def render(
        self,
        output: StrPath,
        *,
        size: tuple[int, int] = (1280, 720),
        view: str = "front-left",
        look: tuple[float, float] | None = None,
        livery: str | None = None,
        hide: str | Sequence[str] = (),
        manipulators: bool = False,
        background: tuple[int, int, int, int] | None = None,
        night: bool = False,
        panel: bool = False,
        distance: float | None = None,
        sweep: str | None = None,
        seconds: float | None = None,
        force: bool = False,
    ) -> list[str]:
        """Draws the scene as it is now into a `.png`, with the options of `objanim render`.

        With `sweep`, it writes an animated `.png` or `.gif` in which that dataref moves. It
        returns what is wrong with the picture, such as a texture that is missing.
        """
        options = {
            "size": size,
            "view": view,
            "look": look,
            "livery": livery,
            "hide": name_list(hide),
            "manipulators": manipulators,
            "background": background,
            "night": night,
            "panel": panel,
            "distance": distance,
            "sweep": sweep,
            "seconds": seconds,
            "force": force,
        }
        return self._native.render(output, options)

    def _script_errors(self) -> list[ScriptError]:
        return [ScriptError(*error) for error in json.loads(self._native.script_errors())]

    def _raise_script_error(self) -> None:
        """Raises the oldest error that has not been raised yet."""
        if not self._raises:
            return
        for error in self._script_errors()[self._script_errors_raised :]:
            self._script_errors_raised += 1
            raise error
