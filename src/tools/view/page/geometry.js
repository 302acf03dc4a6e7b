// The vertex buffers, and where the server says that each copy of each batch is.

import { isMirrored, stretch, transform } from "./vector.js";

/** @import { Answer, Batch, Manifest } from "./types" */
/**
 * One copy of a batch. `index` is the batch's number, and `id` its own among all copies.
 * @typedef {Batch & {
 *   index: number, copy: number, id: number, isVisible: boolean, level: number, matrix: Float32Array,
 *   isMirrored: boolean, anchor: number[], centre: number[], radius: number,
 * }} Placed
 */

/** A position, a normal and a UV. */
const FLOATS_PER_VERTEX = 8;
const MATRIX_ATTRIBUTES = [3, 4, 5, 6];

export class MeshBuffer {
  #gl;
  #vertices;
  #indices;
  #array;

  /** @param {WebGL2RenderingContext} gl @param {Float32Array} vertices @param {Uint32Array} indices */
  constructor(gl, vertices, indices) {
    this.#gl = gl;
    this.#array = gl.createVertexArray();
    this.#vertices = gl.createBuffer();
    this.#indices = gl.createBuffer();
    this.floats = vertices.length;
    this.write(vertices);
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, this.#indices);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices, gl.STATIC_DRAW);
    for (const [attribute, size] of [3, 3, 2].entries()) {
      gl.enableVertexAttribArray(attribute);
      gl.vertexAttribPointer(
        attribute,
        size,
        gl.FLOAT,
        false,
        4 * FLOATS_PER_VERTEX,
        12 * attribute,
      );
    }
  }

  bind() {
    this.#gl.bindVertexArray(this.#array);
  }

  /** @param {Float32Array} vertices */
  write(vertices) {
    const gl = this.#gl;
    this.bind();
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#vertices);
    gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STATIC_DRAW);
  }

  delete() {
    this.#gl.deleteVertexArray(this.#array);
    this.#gl.deleteBuffer(this.#vertices);
    this.#gl.deleteBuffer(this.#indices);
  }
}

/** Gives one call of the shader the matrices of many copies. */
export class InstanceBuffer {
  #gl;
  #buffer;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
    this.#buffer = gl.createBuffer();
  }

  /** Does a draw of the mesh that is bound. @param {Placed[]} copies @param {() => void} draw */
  use(copies, draw) {
    const [gl, matrices] = [this.#gl, new Float32Array(16 * copies.length)];
    for (const [index, { matrix }] of copies.entries()) matrices.set(matrix, 16 * index);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#buffer);
    gl.bufferData(gl.ARRAY_BUFFER, matrices, gl.STREAM_DRAW);
    for (const [column, attribute] of MATRIX_ATTRIBUTES.entries()) {
      gl.enableVertexAttribArray(attribute);
      gl.vertexAttribPointer(attribute, 4, gl.FLOAT, false, 64, 16 * column);
      gl.vertexAttribDivisor(attribute, 1);
    }
    draw();
    for (const attribute of MATRIX_ATTRIBUTES) gl.disableVertexAttribArray(attribute);
  }
}

/** Reads a binary message from its start. */
class Words {
  #at = 0;
  #bytes;

  /** @param {ArrayBuffer} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
  }

  /** @param {number} count @returns {Float32Array} */
  floats(count) {
    this.#at += count;
    return new Float32Array(this.#bytes, 4 * (this.#at - count), count);
  }

  /** @param {number} count @returns {Uint32Array} */
  integers(count) {
    this.#at += count;
    return new Uint32Array(this.#bytes, 4 * (this.#at - count), count);
  }
}

export class Geometry {
  /** @type {Placed[]} Batch by batch. */
  copies = [];
  /** @type {number[]} The id of each batch's first copy. */
  #firstIds = [];
  /** @type {MeshBuffer[]} */
  buffers = [];
  /** @type {Map<string, MeshBuffer>} */
  #byKey = new Map();
  #gl;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
  }

  /** @param {number} batch @param {number} copy @returns {Placed} */
  find(batch, copy) {
    return this.copies[this.#firstIds[batch] + copy];
  }

  /**
   * @param {Answer} answer
   * @param {ArrayBuffer} bytes
   * @returns {Placed[]} The copies that have changed, as they were and as they are.
   */
  hear({ manifest, moved, deformed }, bytes) {
    const words = new Words(bytes);
    const changed = [];
    if (manifest) this.#load(manifest, words);
    for (let count = 0; count < moved; count++) {
      const [index, copy, isVisible] = words.integers(3);
      const batch = this.find(index, copy);
      if (!manifest) changed.push({ ...batch }, batch);
      batch.isVisible = isVisible === 1;
      batch.level = words.floats(1)[0];
      batch.matrix.set(words.floats(16));
      batch.anchor = [...words.floats(3)];
      batch.isMirrored = isMirrored(batch.matrix);
      batch.centre = transform(batch.matrix, batch.sphere ?? [0, 0, 0]);
      batch.radius = batch.sphere ? batch.sphere[3] * stretch(batch.matrix) : Infinity;
    }
    for (const index of deformed)
      this.buffers[index].write(words.floats(this.buffers[index].floats));
    return changed;
  }

  /** @param {Manifest} manifest @param {Words} words */
  #load({ buffers, batches }, words) {
    this.buffers = [];
    for (const { key, counts } of buffers) {
      if (counts) {
        const vertices = words.floats(FLOATS_PER_VERTEX * counts[0]);
        this.#byKey.set(key, new MeshBuffer(this.#gl, vertices, words.integers(counts[1])));
      }
      this.buffers.push(/** @type {MeshBuffer} */ (this.#byKey.get(key)));
    }
    const kept = new Set(this.buffers);
    for (const [key, buffer] of this.#byKey) {
      if (kept.has(buffer)) continue;
      buffer.delete();
      this.#byKey.delete(key);
    }
    [this.copies, this.#firstIds] = [[], []];
    for (const [index, batch] of batches.entries()) {
      // Its copies inherit what they share.
      const shared = { ...batch, index };
      const matrices = new Float32Array(16 * batch.copies);
      this.#firstIds.push(this.copies.length);
      for (let copy = 0; copy < batch.copies; copy++) {
        const matrix = matrices.subarray(16 * copy, 16 * copy + 16);
        this.copies.push(
          Object.assign(Object.create(shared), { copy, id: this.copies.length, matrix }),
        );
      }
    }
  }
}
