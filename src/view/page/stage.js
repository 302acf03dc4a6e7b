// Draws the batches where the server says they are.

import { Camera } from "./camera.js";
import { useProgram } from "./shaders.js";
import { Textures } from "./textures.js";

/** @import { Answer, Batch, Part } from "./types" */
/** @typedef {{ array: WebGLVertexArrayObject, buffers: WebGLBuffer[], corners: number }} Sheet */
/** @typedef {Batch & { index: number, isVisible: boolean, level: number, matrix: Float32Array }} Placed */

const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const NONE = [0, 0, 0, 0];
/** From this alpha up, a surface hides what is behind it. */
const NEARLY_SOLID = 0.98;

/** @param {Float32Array} m @returns {boolean} */
const isMirrored = (m) =>
  m[0] * (m[5] * m[10] - m[6] * m[9]) -
    m[1] * (m[4] * m[10] - m[6] * m[8]) +
    m[2] * (m[4] * m[9] - m[5] * m[8]) <
  0;

export class Stage {
  camera = new Camera();
  /** What the toolbar has turned on. */
  shows = { night: false, lights: true, manipulators: false, ghosts: false };
  /** Picks the LODs. */
  distance = 0;
  /** @type {Placed[]} */
  batches = [];
  /** @type {Part | null} */
  part = null;
  /** @type {Set<number>} The batches that a dataref drives. */
  traced = new Set();
  /** @type {Sheet[]} */
  #sheets = [];
  #isDue = false;
  #gl;
  #uniforms;
  #gizmo;

  /** @param {HTMLCanvasElement} canvas @param {() => void} texturesChanged */
  constructor(canvas, texturesChanged) {
    const gl = canvas.getContext("webgl2", { alpha: false });
    if (!gl)
      throw new Error("This browser has no WebGL2. `objanim render` draws pictures without it.");
    this.canvas = canvas;
    this.#gl = gl;
    this.#uniforms = useProgram(gl);
    this.#gizmo = this.#sheet(new Float32Array(), new Uint32Array());
    this.textures = new Textures(gl, () => {
      texturesChanged();
      this.redraw();
    });
    gl.uniform1i(this.#uniforms.lit, 1);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    gl.depthFunc(gl.LEQUAL);
    new ResizeObserver(() => this.redraw()).observe(canvas);
  }

  /** @param {Float32Array} corners @param {Uint32Array} indices @returns {Sheet} */
  #sheet(corners, indices) {
    const gl = this.#gl;
    const sheet = {
      array: gl.createVertexArray(),
      buffers: [gl.createBuffer(), gl.createBuffer()],
      corners: corners.length,
    };
    this.#write(sheet, corners);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, sheet.buffers[1]);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices, gl.STATIC_DRAW);
    [3, 3, 2].forEach((size, attribute) => {
      gl.enableVertexAttribArray(attribute);
      gl.vertexAttribPointer(attribute, size, gl.FLOAT, false, 32, 12 * attribute);
    });
    return sheet;
  }

  /** @param {Sheet} sheet @param {Float32Array} corners */
  #write(sheet, corners) {
    const gl = this.#gl;
    gl.bindVertexArray(sheet.array);
    gl.bindBuffer(gl.ARRAY_BUFFER, sheet.buffers[0]);
    gl.bufferData(gl.ARRAY_BUFFER, corners, gl.STATIC_DRAW);
  }

  /** @param {Answer} answer @param {ArrayBuffer} words */
  hear({ catalog, moved, deformed }, words) {
    let at = 0;
    const floats = (/** @type {number} */ count) =>
      new Float32Array(words, 4 * ((at += count) - count), count);
    const integers = (/** @type {number} */ count) =>
      new Uint32Array(words, 4 * ((at += count) - count), count);
    if (catalog) {
      for (const { array, buffers } of this.#sheets) {
        this.#gl.deleteVertexArray(array);
        buffers.forEach((buffer) => this.#gl.deleteBuffer(buffer));
      }
      this.#sheets = catalog.sheets.map(([corners, indices]) =>
        this.#sheet(floats(8 * corners), integers(indices)),
      );
      this.batches = catalog.batches.map((it, index) => ({
        ...it,
        index,
        isVisible: false,
        level: -1,
        matrix: new Float32Array(16),
      }));
      this.textures.load(catalog.textures);
    }
    for (let count = 0; count < moved; count++) {
      const [index, isVisible] = integers(2);
      Object.assign(this.batches[index], {
        isVisible: isVisible === 1,
        level: floats(1)[0],
      }).matrix.set(floats(16));
    }
    deformed
      .map((index) => this.#sheets[index])
      .forEach((sheet) => this.#write(sheet, floats(sheet.corners)));
    if (at > 0) this.redraw();
  }

  redraw() {
    if (!this.#isDue) requestAnimationFrame(() => this.#paint());
    this.#isDue = true;
  }

  /** @returns {number} */
  aspect() {
    return this.canvas.clientWidth / Math.max(1, this.canvas.clientHeight);
  }

  /** @returns {{ solids: Placed[], overlays: Placed[] }} What is drawn, and what is marked over it. */
  #begin() {
    const [gl, uniforms] = [this.#gl, this.#uniforms];
    const [width, height] = [this.canvas.clientWidth, this.canvas.clientHeight].map((it) =>
      Math.round(it * devicePixelRatio),
    );
    if (this.canvas.width !== width || this.canvas.height !== height)
      Object.assign(this.canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.enable(gl.DEPTH_TEST);
    gl.disable(gl.BLEND);
    gl.depthMask(true);
    gl.uniformMatrix4fv(uniforms.view, false, this.camera.view());
    gl.uniformMatrix4fv(uniforms.projection, false, this.camera.projection(this.aspect()));
    const here = this.batches.filter(
      ({ lod, shape }) =>
        lod[0] <= this.distance &&
        this.distance < lod[1] &&
        (shape !== "lights" || this.shows.lights),
    );
    return {
      solids: here.filter((it) => it.isVisible && !it.is_disabled),
      overlays: here.filter((it) =>
        it.isVisible ? this.shows.manipulators && it.manipulator : this.shows.ghosts,
      ),
    };
  }

  /**
   * @param {Placed} batch
   * @param {number[]} alphas The least that is drawn, and the least that is not.
   * @param {number[]} solid A colour in place of its own, if its alpha is above 0.
   */
  #draw(batch, alphas, solid = NONE) {
    const [gl, uniforms, { paint }] = [this.#gl, this.#uniforms, batch];
    const tint =
      this.part?.batch === batch.index
        ? [1, 0.6, 0.1, 0.55]
        : this.traced.has(batch.index)
          ? [0.2, 1, 0.7, 0.7]
          : NONE;
    const day =
      this.textures.get(paint.texture) ??
      (paint.is_plain ? this.textures.white : this.textures.grey);
    [day, this.textures.get(paint.lit) ?? this.textures.black].forEach((texture, unit) => {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, texture);
    });
    gl[paint.is_two_sided ? "disable" : "enable"](gl.CULL_FACE);
    gl[paint.is_decal || (solid[3] > 0 && solid[3] < 1) ? "enable" : "disable"](
      gl.POLYGON_OFFSET_FILL,
    );
    gl.polygonOffset(-1, -4);
    gl.frontFace(isMirrored(batch.matrix) ? gl.CW : gl.CCW);
    gl.uniformMatrix4fv(uniforms.model, false, batch.matrix);
    gl.uniform4fv(uniforms.color, paint.color);
    gl.uniform4fv(uniforms.tint, tint);
    gl.uniform4fv(uniforms.solid, solid);
    gl.uniform2fv(uniforms.alphas, alphas);
    gl.uniform1f(uniforms.glow, batch.level < 0 ? Number(this.shows.night) : batch.level);
    gl.uniform1f(uniforms.pointSize, batch.shape === "lights" ? 9 * devicePixelRatio : 0);
    gl.uniform1i(uniforms.isShaded, Number(batch.shape === "triangles"));
    gl.bindVertexArray(this.#sheets[batch.sheet].array);
    const mode = { triangles: gl.TRIANGLES, lines: gl.LINES, lights: gl.POINTS }[batch.shape];
    gl.drawElements(mode, batch.count, gl.UNSIGNED_INT, 4 * batch.first);
  }

  #paint() {
    this.#isDue = false;
    const [gl, { solids, overlays }] = [this.#gl, this.#begin()];
    const [red, green, blue] = this.shows.night ? [0.04, 0.05, 0.086] : [0.894, 0.914, 0.937];
    gl.clearColor(red, green, blue, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniform1f(this.#uniforms.daylight, this.shows.night ? 0.2 : 1);
    gl.uniform1i(this.#uniforms.isBlended, 0);
    solids.forEach((it) =>
      this.#draw(it, [it.paint.alpha === "blend" ? NEARLY_SOLID : it.paint.alpha.cutoff, 2]),
    );

    gl.enable(gl.BLEND);
    gl.depthMask(false);
    gl.uniform1i(this.#uniforms.isBlended, 1);
    const mayShowThrough = (/** @type {Placed} */ { paint }) =>
      paint.alpha === "blend" && (paint.color[3] < 1 || this.textures.get(paint.texture));
    solids.filter(mayShowThrough).forEach((it) => this.#draw(it, [0.004, NEARLY_SOLID]));
    overlays.forEach((it) =>
      this.#draw(it, [0, 2], it.isVisible ? [0.1, 0.6, 1, 0.45] : [0.75, 0.3, 0.9, 0.25]),
    );

    // What is picked shows faintly through all that is in front of it.
    gl.disable(gl.DEPTH_TEST);
    solids
      .filter((it) => this.traced.has(it.index))
      .forEach((it) => this.#draw(it, [0, 2], [0.1, 0.85, 0.6, 0.15]));
    if (this.part) this.#mark(this.part);
  }

  /** Draws a part over everything, with its pivots and axes. @param {Part} part */
  #mark({ batch, chain }) {
    const [gl, uniforms, length] = [this.#gl, this.#uniforms, 0.12 * this.camera.distance];
    this.#draw(this.batches[batch], [0, 2], [1, 0.6, 0.1, 0.15]);
    const turns = chain.flatMap(({ dataref, pivot, axis }) =>
      dataref && axis ? [{ pivot, axis }] : [],
    );
    const corners = turns.flatMap(({ pivot, axis }) =>
      [0, -0.5, 1].flatMap((along) => [
        ...pivot.map((at, index) => at + axis[index] * along * length),
        1,
        0.1,
        0.45,
        0,
        0,
      ]),
    );
    this.#write(this.#gizmo, new Float32Array(corners));
    gl.uniformMatrix4fv(uniforms.model, false, IDENTITY);
    turns.forEach((_, index) => {
      gl.uniform4fv(uniforms.solid, [1, 0.1, 0.45, index === turns.length - 1 ? 1 : 0.4]);
      gl.uniform1f(uniforms.pointSize, 0);
      gl.drawArrays(gl.LINES, 3 * index + 1, 2);
      gl.uniform1f(uniforms.pointSize, 9 * devicePixelRatio);
      gl.drawArrays(gl.POINTS, 3 * index, 1);
    });
  }

  /**
   * Finds the batch under the pointer, by drawing each in a colour of its own into one pixel.
   * @param {MouseEvent} event
   * @returns {Placed | undefined}
   */
  pick({ offsetX, offsetY }) {
    const [gl, { solids, overlays }, pixel] = [this.#gl, this.#begin(), new Uint8Array(4)];
    const [frame, buffers] = [
      gl.createFramebuffer(),
      [gl.createRenderbuffer(), gl.createRenderbuffer()],
    ];
    gl.bindFramebuffer(gl.FRAMEBUFFER, frame);
    [
      [gl.RGBA8, gl.COLOR_ATTACHMENT0],
      [gl.DEPTH_COMPONENT24, gl.DEPTH_ATTACHMENT],
    ].forEach(([format, place], index) => {
      gl.bindRenderbuffer(gl.RENDERBUFFER, buffers[index]);
      gl.renderbufferStorage(gl.RENDERBUFFER, format, 1, 1);
      gl.framebufferRenderbuffer(gl.FRAMEBUFFER, place, gl.RENDERBUFFER, buffers[index]);
    });
    const { width, height } = this.canvas;
    gl.viewport(
      -Math.floor(offsetX * devicePixelRatio),
      Math.floor(offsetY * devicePixelRatio) + 1 - height,
      width,
      height,
    );
    gl.clearColor(0, 0, 0, 0);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    const color = (/** @type {Placed} */ { index }) => [
      ...[0, 8, 16].map((shift) => ((index >> shift) & 255) / 255),
      1,
    ];
    // A click goes through glass.
    solids.forEach((it) =>
      this.#draw(it, [it.paint.alpha === "blend" ? 0.5 : it.paint.alpha.cutoff, 2], color(it)),
    );
    overlays.forEach((it) => this.#draw(it, [0, 2], color(it)));
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
    gl.deleteFramebuffer(frame);
    buffers.forEach((buffer) => gl.deleteRenderbuffer(buffer));
    return pixel[3] > 0 ? this.batches[pixel[0] | (pixel[1] << 8) | (pixel[2] << 16)] : undefined;
  }
}
