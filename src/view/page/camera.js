// Orbit, pan and zoom.

/** @import { Bounds, Vec3 } from "./types" */

/** The tangent of half the picture's height, as an angle. */
const ZOOM = 0.3;

/** @param {number[]} a @param {number[]} b @returns {number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

export class Camera {
  /** Radians clockwise from -Z, and above the target. */
  bearing = -Math.PI / 4;
  elevation = 0.35;
  target = [0, 0, 0];
  distance = 10;

  /** @returns {Vec3[]} Right, up, and towards the viewer. */
  axes() {
    const [sin, cos] = [Math.sin(this.bearing), Math.cos(this.bearing)];
    const [rise, run] = [Math.sin(this.elevation), Math.cos(this.elevation)];
    return [
      [-cos, 0, -sin],
      [-sin * rise, run, cos * rise],
      [sin * run, rise, -cos * run],
    ];
  }

  /** @returns {number[]} From the scene to the camera's space, column by column. */
  view() {
    const axes = this.axes();
    const columns = [0, 1, 2].flatMap((column) => [...axes.map((axis) => axis[column]), 0]);
    return [
      ...columns,
      ...axes.map((axis, row) => -dot(axis, this.target) - (row === 2 ? this.distance : 0)),
      1,
    ];
  }

  /** @param {number} aspect @returns {number[]} It has no far plane. */
  projection(aspect) {
    return [
      1 / (ZOOM * aspect),
      0,
      0,
      0,
      0,
      1 / ZOOM,
      0,
      0,
      0,
      0,
      -1,
      -1,
      0,
      0,
      -0.06 * this.distance,
      0,
    ];
  }

  /** @param {Bounds} bounds @param {number} aspect */
  frame({ min, max }, aspect) {
    const half = min.map((low, axis) => (max[axis] - low) / 2);
    const [right, up, back] = this.axes().map((axis) => dot(axis.map(Math.abs), half));
    this.target = min.map((low, axis) => low + half[axis]);
    this.distance = Math.max(right / aspect, up) / ZOOM + 0.7 * back || 1;
  }

  /**
   * Lets the mouse move it.
   * @param {HTMLElement} element
   * @param {() => void} moved
   * @param {(event: MouseEvent) => void} clicked A press that was no drag.
   */
  attach(element, moved, clicked) {
    let travel = 0;
    /** @type {PointerEvent | null} */
    let last = null;
    element.oncontextmenu = (event) => event.preventDefault();
    element.onpointerdown = (event) => {
      element.setPointerCapture(event.pointerId);
      [last, travel] = [event, 0];
    };
    element.onpointerup = (event) => {
      if (last?.buttons === 1 && travel < 4) clicked(event);
      last = null;
    };
    element.addEventListener("pointermove", (event) => {
      if (!last || event.buttons === 0) return;
      const [x, y] = [event.clientX - last.clientX, event.clientY - last.clientY];
      [last, travel] = [event, travel + Math.hypot(x, y)];
      if (event.buttons === 1 && !event.shiftKey) {
        this.bearing += x * 0.007;
        this.elevation = Math.max(-Math.PI / 2, Math.min(Math.PI / 2, this.elevation + y * 0.007));
      } else {
        const [[right, up], pace] = [
          this.axes(),
          (2 * ZOOM * this.distance) / element.clientHeight,
        ];
        this.target = this.target.map((at, axis) => at + (up[axis] * y - right[axis] * x) * pace);
      }
      moved();
    });
    element.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
        this.distance = Math.max(1e-3, Math.min(1e6, this.distance * Math.exp(pixels * 0.0012)));
        moved();
      },
      { passive: false },
    );
  }
}
