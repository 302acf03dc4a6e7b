// The pointer on a cockpit's controls. The server works them; this only says where the pointer is.

import { wheelPixels } from "./navigation.js";
import { cast } from "./picking.js";
import { add, dot } from "./vector.js";

/** @import { Hit } from "./picking.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Manipulator, Order } from "./types" */
/** @typedef {Hit & { manipulator: Manipulator | null, isPositive: boolean }} Spot */

/** @type {Record<string, string>} The browser's nearest to each of X-Plane's cursors. */
const CURSORS = {
  four_arrows: "move",
  hand: "grab",
  button: "pointer",
  arrow: "default",
  up: "n-resize",
  down: "s-resize",
  up_down: "ns-resize",
  left: "w-resize",
  right: "e-resize",
  left_right: "ew-resize",
};

/** @param {boolean} isClockwise @returns {string} */
function rotateCursor(isClockwise) {
  const arrow = "M6 19a10 10 0 0 1 19-5M19 14h7v-7";
  const stroke = (/** @type {string} */ color, /** @type {number} */ width) =>
    `<path d="${arrow}" fill="none" stroke="${color}" stroke-width="${width}" stroke-linecap="round"/>`;
  const mirror = isClockwise ? "" : "translate(32) scale(-1 1)";
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="32" height="32"><g transform="${mirror}">${stroke("#000", 5)}${stroke("#fff", 2.5)}</g></svg>`;
  return `url("data:image/svg+xml,${encodeURIComponent(svg)}") 16 16, pointer`;
}

/** @param {Spot} spot @returns {string} A CSS cursor. One with two halves points the way of the half. */
export function cursorOf({ manipulator, isPositive }) {
  if (!manipulator) return "default";
  const { cursor, kind, has_halves: hasHalves } = manipulator;
  if (cursor.startsWith("rotate"))
    return rotateCursor(hasHalves ? isPositive : !cursor.endsWith("left"));
  if (hasHalves && kind.includes("up_down")) return isPositive ? CURSORS.up : CURSORS.down;
  if (hasHalves) return isPositive ? CURSORS.right : CURSORS.left;
  return Object.hasOwn(CURSORS, cursor) ? CURSORS[cursor] : "pointer";
}

/** Counts the notches of a wheel. A touchpad sends many small steps, of which the first counts at once. */
export class Wheel {
  #pixels = 0;
  #at = -Infinity;

  /** @param {WheelEvent} event @returns {number} */
  notches(event) {
    const pixels = -wheelPixels(event);
    const isWhole = event.timeStamp - this.#at > 200 || Math.abs(pixels) >= 50;
    const sum = isWhole
      ? 100 * Math.sign(pixels) * Math.max(1, Math.round(Math.abs(pixels) / 110))
      : this.#pixels + pixels;
    const notches = Math.trunc(sum / 100);
    [this.#pixels, this.#at] = [sum - 100 * notches, event.timeStamp];
    return Math.max(-100, Math.min(100, notches));
  }
}

export class Hand {
  /** @type {Manipulator[]} */
  manipulators = [];
  /** @type {PointerEvent | null} */
  #press = null;
  #wheel = new Wheel();
  #stage;
  #order;

  /** @param {Stage} stage @param {(order: Order) => void} order */
  constructor(stage, order) {
    this.#stage = stage;
    this.#order = order;
  }

  /** @returns {boolean} */
  get isPressing() {
    return this.#press !== null;
  }

  /**
   * As in X-Plane, only click spots are in a click's way, whether or not they are drawn.
   * @param {MouseEvent} event
   * @returns {Spot | undefined}
   */
  find(event) {
    const stage = this.#stage;
    const spots = stage.present().filter((batch) => batch.isVisible && batch.is_click_spot);
    const hit = cast(stage, stage.direction(event), [], spots);
    if (!hit) return undefined;
    const index = hit.batch.manipulator;
    if (index === null) return { ...hit, manipulator: null, isPositive: true };

    // Identical lines are one control, whose halves span all of its meshes.
    const meshes = spots.filter((batch) => batch.manipulator === index);
    const centre = meshes.reduce(
      (sum, batch) => add(sum, batch.centre, 1 / meshes.length),
      [0, 0, 0],
    );
    const [manipulator, [right, up, back]] = [this.manipulators[index], stage.camera.axes()];
    const onScreen = (/** @type {number[]} */ point) => {
      const seen = add(point, stage.camera.eye, -1);
      return dot(seen, manipulator.kind.includes("up_down") ? up : right) / -dot(seen, back);
    };
    return { ...hit, manipulator, isPositive: onScreen(hit.point) >= onScreen(centre) };
  }

  /** @param {Spot} spot @param {PointerEvent} event */
  press({ batch, point, isPositive }, event) {
    this.#press = event;
    if (batch.reaches_panel)
      this.#order({ use_surface: { batch: batch.index, point, notches: null } });
    else this.#order({ press: { batch: batch.index, point, is_positive: isPositive } });
  }

  /** @param {PointerEvent} event */
  drag(event) {
    if (!this.#press) return;
    const pixels = [event.clientX - this.#press.clientX, this.#press.clientY - event.clientY];
    this.#order({
      drag: { eye: this.#stage.camera.eye, direction: this.#stage.direction(event), pixels },
    });
  }

  release() {
    if (this.#press) this.#order("release");
    this.#press = null;
  }

  /** @param {Spot} spot @param {WheelEvent} event */
  turnWheel({ batch, point }, event) {
    const notches = this.#wheel.notches(event);
    if (notches === 0) return;
    if (batch.reaches_panel) this.#order({ use_surface: { batch: batch.index, point, notches } });
    else this.#order({ wheel: { batch: batch.index, notches } });
  }
}
