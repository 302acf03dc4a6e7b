// Finds what lies in a direction from the eye, by drawing each batch in a colour of its own into one pixel.

import { EVERY_ALPHA } from "./stage.js";
import { add } from "./vector.js";

/** @import { Placed } from "./geometry.js" */
/** @import { Stage } from "./stage.js" */
/** @typedef {{ batch: Placed, distance: number, point: number[] }} Hit */

/** A light or a line is hit within this many pixels. */
const REACH = 5;

/** @type {WebGLFramebuffer | undefined} */
let onePixel;

/** @param {WebGL2RenderingContext} gl @returns {WebGLFramebuffer} */
function createFramebuffer(gl) {
  const framebuffer = gl.createFramebuffer();
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  for (const [format, place] of [
    [gl.RGBA8, gl.COLOR_ATTACHMENT0],
    [gl.DEPTH_COMPONENT24, gl.DEPTH_ATTACHMENT],
  ]) {
    const buffer = gl.createRenderbuffer();
    gl.bindRenderbuffer(gl.RENDERBUFFER, buffer);
    gl.renderbufferStorage(gl.RENDERBUFFER, format, 1, 1);
    gl.framebufferRenderbuffer(gl.FRAMEBUFFER, place, gl.RENDERBUFFER, buffer);
  }
  return framebuffer;
}

/**
 * @param {Stage} stage
 * @param {number[]} direction
 * @param {Placed[]} textured These are not hit where they can be seen through.
 * @param {Placed[]} whole These are hit on every triangle.
 * @param {boolean} hitsBacks
 * @returns {Hit | undefined} The nearest.
 */
export function cast(stage, direction, textured, whole = [], hitsBacks = false) {
  const { gl, uniforms, canvas } = stage;
  const camera = stage.camera.aimedAt(
    direction,
    (2 * REACH * stage.camera.lens) / canvas.clientHeight,
  );
  const isInView = camera.frustum();
  /** @type {Map<Placed, number[]>} */
  const alphas = new Map();
  for (const batch of textured.filter(({ centre, radius }) => isInView(centre, radius))) {
    const { alpha } = batch.material;
    alphas.set(batch, [alpha === "blend" ? 0.5 : alpha.cutoff, 2]);
  }
  for (const batch of whole.filter(({ centre, radius }) => isInView(centre, radius)))
    alphas.set(batch, EVERY_ALPHA);
  if (alphas.size === 0) return undefined;

  /** @param {Iterable<Placed>} batches @returns {DataView} */
  const drawPixel = (batches) => {
    stage.begin(camera);
    for (const batch of batches) {
      const color = [0, 8, 16].map((shift) => ((batch.id >> shift) & 255) / 255);
      gl.depthMask(!batch.material.is_draped);
      stage.draw(
        [batch],
        alphas.get(batch) ?? EVERY_ALPHA,
        [...color, 1],
        hitsBacks || batch.material.is_two_sided,
      );
    }
    const pixel = new Uint8Array(4);
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    return new DataView(pixel.buffer);
  };
  gl.bindFramebuffer(gl.FRAMEBUFFER, (onePixel ??= createFramebuffer(gl)));
  gl.viewport(0, 0, 1, 1);
  gl.clearColor(0, 0, 0, 0);
  // What is draped hides nothing, so it comes last.
  const isDraped = (/** @type {Placed} */ { material }) => Number(material.is_draped);
  const inOrder = [...alphas.keys()].sort((a, b) => isDraped(a) - isDraped(b));
  const color = drawPixel(inOrder).getUint32(0, true);
  let hit;
  if (color !== 0) {
    const batch = stage.geometry.copies[color & 0xffffff];
    gl.uniform1i(uniforms.writesDepth, 1);
    const distance = drawPixel([batch]).getFloat32(0, true);
    gl.uniform1i(uniforms.writesDepth, 0);
    hit = { batch, distance, point: add(camera.eye, direction, distance) };
  }
  gl.bindFramebuffer(gl.FRAMEBUFFER, null);
  return hit;
}
