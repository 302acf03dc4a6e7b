// Loads textures, and keeps the last good picture of one that is being written.

/** @import { TextureInfo } from "./types" */
/** @typedef {{ version?: string | null, texture?: WebGLTexture, problem?: string }} Entry */

const MAX_ANISOTROPY = 0x84fe;

export class Textures {
  /** @type {Map<string, Entry>} */
  #byName = new Map();
  /** @type {Entry[]} */
  #list = [];
  #gl;
  #changed;

  /** @param {WebGL2RenderingContext} gl @param {() => void} changed */
  constructor(gl, changed) {
    this.#gl = gl;
    this.#changed = changed;
    const even = (/** @type {number} */ level) =>
      this.#upload(new ImageData(new Uint8ClampedArray([level, level, level, 255]), 1));
    this.white = even(255);
    this.grey = even(173);
    this.black = even(0);
  }

  /** @param {number | null} index @returns {WebGLTexture | undefined} */
  get(index) {
    return index === null ? undefined : this.#list[index].texture;
  }

  /** @returns {[name: string, problem: string][]} */
  problems() {
    return [...this.#byName].flatMap(([name, { problem }]) => (problem ? [[name, problem]] : []));
  }

  /** @param {TextureInfo[]} infos */
  load(infos) {
    const old = this.#byName;
    this.#byName = new Map(infos.map(({ name }) => [name, old.get(name) ?? {}]));
    old.forEach(
      ({ texture }, name) => this.#byName.has(name) || this.#gl.deleteTexture(texture ?? null),
    );
    this.#list = infos.map(({ name }) => this.#byName.get(name) ?? {});
    infos.forEach(
      ({ version }, index) => this.#list[index].version === version || this.#fetch(index, version),
    );
    this.#changed();
  }

  /** @param {number} index @param {string | null} version */
  async #fetch(index, version) {
    const entry = Object.assign(this.#list[index], {
      version,
      problem: version ? undefined : "not found",
    });
    let texture;
    try {
      if (version) texture = this.#upload(await this.#decode(await fetch(`texture/${index}`)));
    } catch (error) {
      if (entry.version === version)
        entry.problem = error instanceof Error ? error.message : String(error);
      return this.#changed();
    }
    if (entry.version === version) [entry.texture, texture] = [texture, entry.texture];
    this.#gl.deleteTexture(texture ?? null);
    if (version) this.#changed();
  }

  /** @param {Response} response @returns {Promise<ImageBitmap>} */
  async #decode(response) {
    if (!response.ok) throw new Error(await response.text());
    const raw = /** @type {const} */ ({ premultiplyAlpha: "none", colorSpaceConversion: "none" });
    const image = await createImageBitmap(await response.blob(), raw);
    const most = this.#gl.getParameter(this.#gl.MAX_TEXTURE_SIZE);
    const [resizeWidth, resizeHeight] = [image.width, image.height].map((side) =>
      Math.min(side, most),
    );
    return Math.max(image.width, image.height) > most
      ? createImageBitmap(image, { ...raw, resizeWidth, resizeHeight })
      : image;
  }

  /** @param {TexImageSource} image @returns {WebGLTexture} */
  #upload(image) {
    const gl = this.#gl;
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
    gl.generateMipmap(gl.TEXTURE_2D);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
    if (gl.getExtension("EXT_texture_filter_anisotropic"))
      gl.texParameterf(gl.TEXTURE_2D, MAX_ANISOTROPY, 8);
    return texture;
  }
}
