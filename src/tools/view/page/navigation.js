// What drags, the wheel and keys do to the camera.

import { cast } from "./picking.js";
import { add, clamp, dot } from "./vector.js";

/** @import { Stage } from "./stage.js" */

const DIRECTIONS = [-1, 1].flatMap((sign) => [
  [sign, 0, 0],
  [0, sign, 0],
  [0, 0, sign],
]);
/** @type {Record<string, number[]>} To the right, up and back, by the key's place on the keyboard. */
const STEPS = {
  KeyW: [0, 0, -1],
  KeyS: [0, 0, 1],
  KeyA: [-1, 0, 0],
  KeyD: [1, 0, 0],
  KeyE: [0, 1, 0],
  KeyQ: [0, -1, 0],
  ArrowUp: [0, 1, 0],
  ArrowDown: [0, -1, 0],
  ArrowLeft: [-1, 0, 0],
  ArrowRight: [1, 0, 0],
};

/** @param {WheelEvent} event @returns {number} About 100 for a notch backwards. */
export function wheelPixels({ deltaY, deltaMode }) {
  return deltaY * (deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 33);
}

/**
 * Whether there are walls on nearly every side, so that an orbit would swing out through one.
 * @param {Stage} stage
 * @returns {boolean}
 */
function isEnclosed(stage) {
  const walls = stage.solids().filter((batch) => batch.shape === "triangles");
  const open = DIRECTIONS.filter((direction) => !cast(stage, direction, [], walls, true));
  return open.length <= 1;
}

/**
 * @param {Stage} stage
 * @param {PointerEvent} press
 * @returns {(right: number, down: number) => void} Moves the camera by a step of that drag, in pixels.
 */
export function beginDrag(stage, { button, shiftKey }) {
  const { camera, canvas } = stage;
  const perPixel = () => (2 * camera.lens) / canvas.clientHeight;
  const isSeated = camera.seat !== null;
  if (shiftKey || button === 1 || (button === 2 && !isSeated)) {
    return (x, y) => {
      const [[right, up], pace] = [camera.axes(), perPixel() * camera.distance];
      camera.eye = add(add(camera.eye, right, -x * pace), up, y * pace);
    };
  }
  if (isSeated || isEnclosed(stage)) return (x, y) => camera.turn(-x * perPixel(), y * perPixel());
  return (x, y) => camera.orbit(x * 0.007, -y * 0.007);
}

/** Zooms so that what is under the pointer stays there. @param {Stage} stage @param {WheelEvent} event */
export function zoom(stage, event) {
  const { camera } = stage;
  const factor = Math.exp(clamp(wheelPixels(event), -400, 400) * 0.0015);
  const before = stage.direction(event);
  if (camera.seat !== null) {
    camera.lens = clamp(camera.lens * factor, 0.04, 1.2);
    const [from, to] = [before, stage.direction(event)].map((ray) => camera.aimedAt(ray, 1));
    const turn = from.heading - to.heading;
    camera.turn(Math.atan2(Math.sin(turn), Math.cos(turn)), from.pitch - to.pitch);
    return;
  }
  const along = -dot(before, camera.axes()[2]);
  const reach = cast(stage, before, stage.solids())?.distance ?? camera.distance / along;
  // The steps stop shrinking near a surface, so that the camera passes through it.
  const shortest = stage.size * 0.02;
  const step = Math.min(Math.max(reach, shortest) * (1 - factor), 1e6);
  camera.eye = add(camera.eye, before, step);
  camera.distance = clamp((reach - step) * along, shortest, 1e6);
}

/** @param {Stage} stage @param {KeyboardEvent} event @returns {boolean} Whether that key moves. */
export function walk({ camera }, { code, shiftKey }) {
  const step = STEPS[code];
  if (!step) return false;
  // Over an airport it flies the faster, the higher it is.
  const stride = camera.stride * Math.max(1, camera.eye[1] / 10);
  const pace = (camera.seat === null ? 0.04 * camera.distance : stride) * (shiftKey ? 5 : 1);
  const [right] = camera.axes();
  const axes = [right, [0, 1, 0], [-right[2], 0, right[0]]];
  for (const [index, axis] of axes.entries())
    camera.eye = add(camera.eye, axis, step[index] * pace);
  return true;
}
