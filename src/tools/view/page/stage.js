// Draws the batches.

import { Camera } from "./camera.js";
import { Geometry, InstanceBuffer, MeshBuffer } from "./geometry.js";
import { useProgram } from "./shaders.js";
import { Textures } from "./textures.js";
import { add, separation } from "./vector.js";

/** @import { Placed } from "./geometry.js" */
/** @import { Answer, Part, Patch } from "./types" */

const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const NONE = [0, 0, 0, 0];
export const EVERY_ALPHA = [0, 2];
/** From this alpha up, a surface hides what is behind it. */
const NEARLY_SOLID = 0.98;
/** Milliseconds. After a slower picture, the next may wait so many times as long. */
const [SLOW_PAINT, PATIENCE] = [100, 20];

export class Stage {
  camera = new Camera();
  /** What the toolbar has turned on. */
  shows = { night: false, lights: true, manipulators: false, ghosts: false };
  /** @type {number | null} Picks the LODs. Without one, each placement's distance from the eye does. */
  distance = 0;
  /** The size of what is looked at, in metres. */
  size = 1;
  /** @type {(object: number) => boolean} */
  isObjectShown = () => true;
  /** @type {Part | null} */
  part = null;
  /** @type {Set<number>} The batches that a dataref has to do with. */
  highlighted = new Set();
  /** @type {number[]} The places of the panel by day, and of what glows on it. */
  #panelTextures = [];
  /** @type {() => boolean} Whether something else on the page needs the time more. */
  yieldsTime = () => false;
  #lastPaint = { end: 0, length: 0 };
  #timer = 0;
  #isDue = false;
  #gizmo;
  #instances;

  /** @param {HTMLCanvasElement} canvas @param {() => void} texturesChanged */
  constructor(canvas, texturesChanged) {
    const gl = canvas.getContext("webgl2", { alpha: false });
    if (!gl)
      throw new Error("This browser has no WebGL2. `objanim render` draws pictures without it.");
    this.canvas = canvas;
    this.gl = gl;
    this.uniforms = useProgram(gl);
    this.geometry = new Geometry(gl);
    this.#instances = new InstanceBuffer(gl);
    this.#gizmo = new MeshBuffer(gl, new Float32Array(), new Uint32Array());
    this.textures = new Textures(gl, () => {
      texturesChanged();
      this.redraw();
    });
    for (const [unit, name] of ["day", "lit", "normalMap", "glossMap"].entries())
      gl.uniform1i(this.uniforms[name], unit);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    gl.depthFunc(gl.LEQUAL);
    gl.polygonOffset(-1, -4);
    gl.disable(gl.DITHER);
    const resize = () => {
      this.camera.aspect = canvas.clientWidth / Math.max(1, canvas.clientHeight);
      this.redraw();
    };
    resize();
    new ResizeObserver(resize).observe(canvas);
  }

  /** @param {Answer} answer @param {ArrayBuffer} bytes */
  hear(answer, bytes) {
    const changed = this.geometry.hear(answer, bytes);
    if (answer.manifest) {
      this.#panelTextures = answer.manifest.panel_textures ?? [];
      this.textures.list(answer.manifest.textures, this.#panelTextures);
    }
    const isInView = this.camera.frustum();
    const isSeen = (/** @type {Placed} */ { isVisible, centre, radius }) =>
      (isVisible || this.shows.ghosts) && isInView(centre, radius);
    if (answer.manifest) this.redraw();
    else if (answer.deformed.length > 0 || changed.some(isSeen)) this.#redrawForMotion();
  }

  /** Without a graphics card a picture takes so long that it would hold up the flat displays. */
  #redrawForMotion() {
    const { end, length } = this.#lastPaint;
    const wait = end + PATIENCE * length - performance.now();
    clearTimeout(this.#timer);
    if (length < SLOW_PAINT || wait <= 0 || !this.yieldsTime()) this.redraw();
    else this.#timer = setTimeout(() => this.redraw(), wait);
  }

  /** @param {Patch} patch @param {ImageBitmap} pixels @param {number[]} size Of the whole panel. */
  paintPanel({ is_glow: isGlow, rectangle }, pixels, size) {
    const index = this.#panelTextures.at(Number(isGlow));
    if (index === undefined) return;
    this.textures.paint(index, rectangle, pixels, size);
    const isInView = this.camera.frustum();
    const isWorn = (/** @type {Placed} */ { material, centre, radius }) =>
      material.lit === this.#panelTextures[1] && isInView(centre, radius);
    if (this.solids().some(isWorn)) this.#redrawForMotion();
  }

  /** @returns {boolean} Whether a surface shows what glows on the panel. */
  showsPanelGlow() {
    if (this.#panelTextures.length === 0) return false;
    return this.geometry.copies.some(
      ({ material, level }) =>
        material.lit === this.#panelTextures[1] && (level < 0 ? this.shows.night : level > 0),
    );
  }

  redraw() {
    if (!this.#isDue) requestAnimationFrame(() => this.#paint());
    this.#isDue = true;
  }

  /** @param {MouseEvent} event @returns {number[]} From the eye through the pointer. */
  direction({ clientX, clientY }) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return this.camera.direction([
      (2 * (clientX - left)) / width - 1,
      1 - (2 * (clientY - top)) / height,
    ]);
  }

  /** @returns {Placed[]} Those of the chosen LOD and objects. */
  present() {
    return this.geometry.copies.filter(({ lod, shape, object, anchor }) => {
      const distance = this.distance ?? separation(anchor, this.camera.eye);
      return (
        lod[0] <= distance &&
        distance < lod[1] &&
        (shape !== "lights" || this.shows.lights) &&
        (object === null || this.isObjectShown(object))
      );
    });
  }

  /** @returns {Placed[]} What the simulator would draw. */
  solids() {
    return this.present().filter((batch) => batch.isVisible && !batch.is_disabled);
  }

  /** @returns {Placed[]} The manipulators and the hidden parts that are marked over that. */
  overlays() {
    if (!this.shows.manipulators && !this.shows.ghosts) return [];
    return this.present().filter((batch) =>
      batch.isVisible ? this.shows.manipulators && batch.manipulator !== null : this.shows.ghosts,
    );
  }

  /** Gets ready to draw opaque surfaces, in the framebuffer that is bound. @param {Camera} camera */
  begin(camera) {
    const { gl, uniforms } = this;
    gl.enable(gl.DEPTH_TEST);
    gl.disable(gl.BLEND);
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniformMatrix4fv(uniforms.view, false, camera.view());
    gl.uniformMatrix4fv(uniforms.projection, false, camera.projection());
    gl.uniform1i(uniforms.isBlended, 0);
  }

  /**
   * @param {Placed[]} copies Of one batch. They differ only in their matrices.
   * @param {number[]} alphas The least that is drawn, and the least that is not.
   * @param {number[]} solid A colour in place of its own, if its alpha is above 0.
   * @param {boolean} isTwoSided
   */
  draw(copies, alphas, solid = NONE, isTwoSided = copies[0].material.is_two_sided) {
    const [batch] = copies;
    const [{ gl, uniforms }, { material, shape }] = [this, batch];
    const isMark = solid[3] > 0 && solid[3] < 1;
    gl[isTwoSided ? "disable" : "enable"](gl.CULL_FACE);
    gl[material.is_decal || isMark ? "enable" : "disable"](gl.POLYGON_OFFSET_FILL);
    gl.frontFace(batch.isMirrored ? gl.CW : gl.CCW);
    if (!batch.is_disabled) this.#useMaterial(batch);
    gl.uniformMatrix4fv(uniforms.onlyMatrix, false, batch.matrix);
    gl.uniform1i(uniforms.isInstanced, Number(copies.length > 1));
    gl.uniform4fv(uniforms.solid, solid);
    gl.uniform2fv(uniforms.alphas, alphas);
    gl.uniform1f(uniforms.pointSize, shape === "lights" ? 9 * devicePixelRatio : 0);
    gl.uniform1i(uniforms.isShaded, Number(shape === "triangles"));
    this.geometry.buffers[batch.buffer].bind();
    const mode = { triangles: gl.TRIANGLES, lines: gl.LINES, lights: gl.POINTS }[shape];
    const draw = () =>
      gl.drawElementsInstanced(mode, batch.count, gl.UNSIGNED_INT, 4 * batch.first, copies.length);
    if (copies.length > 1) this.#instances.use(copies, draw);
    else draw();
  }

  /** @param {Placed} batch @returns {boolean} */
  #isPicked({ index, copy }) {
    return this.part?.batch === index && this.part.copy === copy;
  }

  /** @returns {Placed[][]} What is large enough to be seen from here, in runs that one call can draw. */
  #runsInView() {
    const { camera, canvas } = this;
    const [isInView, halfPixel] = [camera.frustum(), camera.lens / canvas.height];
    /** @type {Placed[][]} */
    const runs = [];
    for (const batch of this.solids()) {
      const { centre, radius, copies, shape } = batch;
      const isSpeck =
        copies > 1 && shape !== "lights" && radius < halfPixel * separation(centre, camera.eye);
      if (isSpeck || !isInView(centre, radius)) continue;
      const run = runs.at(-1);
      const isAlike = run?.[0].index === batch.index && run[0].level === batch.level;
      if (run && isAlike && !this.#isPicked(run[0]) && !this.#isPicked(batch)) run.push(batch);
      else runs.push([batch]);
    }
    return runs;
  }

  /** @param {Placed} batch */
  #useMaterial(batch) {
    const { index, material, level } = batch;
    const [{ gl, uniforms, textures }, { finish }] = [this, material];
    const glow = level < 0 ? Number(this.shows.night) : level;
    const day =
      textures.get(material.texture) ?? (material.is_plain ? textures.white : textures.grey);
    const lit = glow > 0 ? textures.get(material.lit) : undefined;
    const [normals, gloss] = [finish.normal_map, finish.gloss_map].map((map) =>
      textures.getLater(map),
    );
    for (const [unit, texture] of [day, lit ?? textures.black, normals, gloss].entries()) {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(gl.TEXTURE_2D, texture ?? textures.white);
    }
    const highlight = this.highlighted.has(index) ? [0.2, 1, 0.7, 0.7] : NONE;
    gl.uniform4fv(uniforms.tint, this.#isPicked(batch) ? [1, 0.6, 0.1, 0.55] : highlight);
    gl.uniform4fv(uniforms.color, material.color);
    gl.uniform4fv(uniforms.region, material.region.flat());
    gl.uniform1f(uniforms.glow, glow);
    gl.uniform1f(uniforms.shininess, finish.shininess);
    gl.uniform1i(uniforms.hasNormalMap, Number(Boolean(normals)));
    gl.uniform1i(uniforms.hasGlossMap, Number(Boolean(gloss)));
    gl.uniform1i(uniforms.hasMetalness, Number(finish.has_metalness));
  }

  #paint() {
    this.#isDue = false;
    const { gl, uniforms, canvas, camera } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const [red, green, blue] = this.shows.night ? [0.04, 0.05, 0.086] : [0.894, 0.914, 0.937];
    gl.viewport(0, 0, width, height);
    gl.clearColor(red, green, blue, 1);
    gl.uniform1f(uniforms.daylight, this.shows.night ? 0.2 : 1);
    this.begin(camera);
    const runs = this.#runsInView();
    for (const run of runs) {
      const { alpha, is_draped: isDraped } = run[0].material;
      if (!isDraped) this.draw(run, [alpha === "blend" ? NEARLY_SOLID : alpha.cutoff, 2]);
    }

    gl.enable(gl.BLEND);
    gl.depthMask(false);
    gl.uniform1i(uniforms.isBlended, 1);
    for (const run of runs) {
      const { alpha, color, texture, is_draped: isDraped } = run[0].material;
      if (isDraped) this.draw(run, [0.004, 2]);
      else if (alpha === "blend" && (color[3] < 1 || this.textures.get(texture)))
        this.draw(run, [0.004, NEARLY_SOLID]);
    }
    for (const batch of this.overlays())
      this.draw(
        [batch],
        EVERY_ALPHA,
        batch.isVisible ? [0.1, 0.6, 1, 0.45] : [0.75, 0.3, 0.9, 0.25],
      );

    // What is picked shows faintly through all that is in front of it.
    gl.disable(gl.DEPTH_TEST);
    for (const batch of this.highlighted.size > 0 ? this.present() : []) {
      if (batch.isVisible && this.highlighted.has(batch.index))
        this.draw([batch], EVERY_ALPHA, [0.1, 0.85, 0.6, batch.is_disabled ? 0.6 : 0.15]);
    }
    if (this.part) this.#mark(this.part);
    if (this.yieldsTime()) this.#timePaint();
  }

  /** Reading a pixel waits until the picture is whole. */
  #timePaint() {
    const [{ gl }, start] = [this, performance.now()];
    gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
    this.#lastPaint = { end: performance.now(), length: performance.now() - start };
  }

  /** Draws a part over everything, with its pivots and axes. @param {Part} part */
  #mark({ batch, copy, chain }) {
    const { gl, uniforms } = this;
    this.draw([this.geometry.find(batch, copy)], EVERY_ALPHA, [1, 0.6, 0.1, 0.15]);
    const turns = chain.flatMap(({ dataref, pivot, axis }) =>
      dataref && axis ? [{ pivot, axis }] : [],
    );
    const length = 0.4 * this.camera.lens * this.camera.distance;
    const vertices = turns.flatMap(({ pivot, axis }) =>
      [0, -0.5, 1].flatMap((along) => [...add(pivot, axis, along * length), 0, 1, 0, 0, 0]),
    );
    this.#gizmo.write(new Float32Array(vertices));
    gl.uniformMatrix4fv(uniforms.onlyMatrix, false, IDENTITY);
    for (const index of turns.keys()) {
      gl.uniform4fv(uniforms.solid, [1, 0.1, 0.45, index === turns.length - 1 ? 1 : 0.4]);
      gl.uniform1f(uniforms.pointSize, 0);
      gl.drawArrays(gl.LINES, 3 * index + 1, 2);
      gl.uniform1f(uniforms.pointSize, 9 * devicePixelRatio);
      gl.drawArrays(gl.POINTS, 3 * index, 1);
    }
  }
}
