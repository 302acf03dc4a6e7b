// Where the picture is taken from.

import { add, clamp, dot, normalize } from "./vector.js";

/** @import { Bounds, Seat } from "./types" */

/** The tangent of half the picture's height as an angle: from outside, and from a seat. */
const [LONG_LENS, WIDE_LENS] = [0.3, 0.637];
const DEGREE = Math.PI / 180;

export class Camera {
  eye = [0, 0, 10];
  /** The way that it looks, in radians clockwise from -Z and upwards. */
  heading = 0;
  pitch = 0;
  lens = LONG_LENS;
  /** How far ahead the point is that it orbits. */
  distance = 10;
  /** The width of the picture over its height. */
  aspect = 1;
  /** @type {string | null} The name of the seat that it is in. */
  seat = null;
  /** In a seat: the length of a step in metres, which is also how near it can see. */
  stride = 0.03;

  /** @returns {number[][]} Right, up, and towards the viewer. */
  axes() {
    const [sin, cos] = [Math.sin(this.heading), Math.cos(this.heading)];
    const [rise, run] = [Math.sin(this.pitch), Math.cos(this.pitch)];
    return [
      [cos, 0, sin],
      [-sin * rise, run, cos * rise],
      [-sin * run, -rise, cos * run],
    ];
  }

  /** @returns {number[]} From the scene to the camera's space, column by column. */
  view() {
    const axes = this.axes();
    const columns = [0, 1, 2].flatMap((column) => [...axes.map((axis) => axis[column]), 0]);
    return [...columns, ...axes.map((axis) => -dot(axis, this.eye)), 1];
  }

  /** @returns {number[]} It has no far plane. */
  projection() {
    const near = this.seat === null ? 0.02 * this.distance : this.stride;
    const [across, up] = [1 / (this.lens * this.aspect), 1 / this.lens];
    return [across, 0, 0, 0, 0, up, 0, 0, 0, 0, -1, -1, 0, 0, -2 * near, 0];
  }

  /** @returns {(centre: number[], radius: number) => boolean} Whether a sphere may be in view. */
  frustum() {
    const [right, up, back] = this.axes();
    const sides = [-1, 1].flatMap((sign) => [
      normalize(
        add(
          back.map((part) => part * this.lens * this.aspect),
          right,
          sign,
        ),
      ),
      normalize(
        add(
          back.map((part) => part * this.lens),
          up,
          sign,
        ),
      ),
    ]);
    const offsets = sides.map((side) => dot(side, this.eye));
    return (centre, radius) =>
      sides.every((side, index) => dot(side, centre) - offsets[index] <= radius);
  }

  /**
   * @param {number[]} place From -1 to 1, to the right and up in the picture.
   * @returns {number[]} The direction from the eye.
   */
  direction([x, y]) {
    const [right, up, back] = this.axes();
    const ahead = back.map((part) => -part);
    return normalize(add(add(ahead, right, x * this.lens * this.aspect), up, y * this.lens));
  }

  /** @param {number[]} direction @param {number} lens @returns {Camera} One at the same eye. */
  aimedAt([x, y, z], lens) {
    const aim = { heading: Math.atan2(x, -z), pitch: Math.asin(clamp(y, -1, 1)), lens, aspect: 1 };
    return Object.assign(new Camera(), this, aim);
  }

  /** Turns the head. @param {number} right @param {number} up In radians. */
  turn(right, up) {
    this.heading += right;
    this.pitch = clamp(this.pitch + up, -Math.PI / 2, Math.PI / 2);
  }

  /** @param {number} right @param {number} up In radians. */
  orbit(right, up) {
    const target = add(this.eye, this.axes()[2], -this.distance);
    this.turn(right, up);
    this.eye = add(target, this.axes()[2], this.distance);
  }

  /** @param {number[]} angles Its bearing from the subject and its elevation, in degrees. */
  lookFrom([bearing, elevation]) {
    [this.heading, this.pitch] = [(bearing + 180) * DEGREE, -elevation * DEGREE];
  }

  /** Leaves any seat, and moves until the box just fits. @param {Bounds} bounds */
  frame({ min, max }) {
    [this.seat, this.lens] = [null, LONG_LENS];
    const half = min.map((low, axis) => (max[axis] - low) / 2);
    const [right, up, back] = this.axes().map((axis) => dot(axis.map(Math.abs), half));
    this.distance = Math.max(right / this.aspect, up) / this.lens + 0.7 * back || 1;
    this.eye = add(add(min, half), this.axes()[2], this.distance);
  }

  /** @param {Seat} seat */
  sit({ name, position, heading, pitch }) {
    [this.seat, this.eye, this.lens, this.distance] = [name, position, WIDE_LENS, 1];
    [this.heading, this.pitch] = [heading * DEGREE, pitch * DEGREE];
  }
}
