// Loads each texture when it is first drawn, and keeps the last good picture of one that is being written.

/** @import { TextureInfo } from "./types" */
/**
 * @typedef {object} Entry
 * @property {string | null} version Of the file.
 * @property {string} [asked] The version that was last fetched.
 * @property {WebGLTexture} [texture]
 * @property {string} [problem]
 * @property {boolean} [lacksMipmaps] It is the panel, and has been painted on.
 */

const MAX_ANISOTROPY = 0x84fe;
/** @type {Record<string, [format: number, bytesPerBlock: number]>} */
const S3TC = { DXT1: [0x83f1, 8], DXT3: [0x83f2, 16], DXT5: [0x83f3, 16] };
const DDS_HEADER = 128;
/** @type {ImageBitmapOptions} */
export const RAW_PIXELS = { premultiplyAlpha: "none", colorSpaceConversion: "none" };

export class Textures {
  /** @type {Map<string, Entry>} */
  #byName = new Map();
  /** @type {Entry[]} */
  #list = [];
  /** How many are on their way. */
  loading = 0;
  #gl;
  #changed;
  /** Where to ask for textures. The server leaves a DDS compressed for a card that takes those. */
  #route;

  /** @param {WebGL2RenderingContext} gl @param {() => void} changed */
  constructor(gl, changed) {
    this.#gl = gl;
    this.#changed = changed;
    this.#route = gl.getExtension("WEBGL_compressed_texture_s3tc") ? "compressed" : "texture";
    const even = (/** @type {number} */ level) =>
      this.#upload(new ImageData(new Uint8ClampedArray([level, level, level, 255]), 1));
    this.white = even(255);
    this.grey = even(173);
    this.black = even(0);
  }

  /** @param {number | null} index @returns {WebGLTexture | undefined} */
  get(index) {
    if (index === null) return undefined;
    const entry = this.#list[index];
    if (entry.version !== null && entry.asked !== entry.version) this.#fetch(index, entry.version);
    if (entry.lacksMipmaps) {
      this.#gl.bindTexture(this.#gl.TEXTURE_2D, entry.texture ?? null);
      this.#gl.generateMipmap(this.#gl.TEXTURE_2D);
      entry.lacksMipmaps = false;
    }
    return entry.texture;
  }

  /**
   * Paints on one of the panel's textures. The server sends all of it whenever its size changes.
   * @param {number} index
   * @param {number[]} corner The top left one.
   * @param {ImageBitmap} pixels
   * @param {number[]} size Of the whole panel.
   */
  paint(index, [left, top], pixels, [width, height]) {
    const [gl, entry] = [this.#gl, this.#list[index]];
    if (pixels.width === width && pixels.height === height) {
      gl.deleteTexture(entry.texture ?? null);
      entry.texture = this.#upload(pixels);
    } else {
      gl.bindTexture(gl.TEXTURE_2D, entry.texture ?? null);
      gl.texSubImage2D(gl.TEXTURE_2D, 0, left, top, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
      entry.lacksMipmaps = true;
    }
  }

  /**
   * As `get`, for a texture that adds only detail, and so waits for the others.
   * @param {number | null} index
   * @returns {WebGLTexture | undefined}
   */
  getLater(index) {
    return index !== null && this.loading > 1 ? this.#list[index].texture : this.get(index);
  }

  /** @returns {[name: string, problem: string][]} */
  problems() {
    return [...this.#byName].flatMap(([name, { problem }]) => (problem ? [[name, problem]] : []));
  }

  /** @param {TextureInfo[]} infos @param {number[]} painted The places of those that are never fetched. */
  list(infos, painted) {
    const old = this.#byName;
    this.#byName = new Map();
    this.#list = [];
    for (const [index, info] of infos.entries()) {
      const isPainted = painted.includes(index);
      const [name, version] = isPainted
        ? [`${info.name} ${index}`, null]
        : [info.name, info.version];
      /** @type {Entry} */
      const entry = Object.assign(old.get(name) ?? {}, { version });
      if (version === null && !isPainted) {
        this.#gl.deleteTexture(entry.texture ?? null);
        Object.assign(entry, { texture: undefined, asked: undefined, problem: "not found" });
      } else if (entry.asked !== version) {
        entry.problem = undefined;
      }
      this.#byName.set(name, entry);
      this.#list.push(entry);
    }
    for (const [name, { texture }] of old) {
      if (!this.#byName.has(name)) this.#gl.deleteTexture(texture ?? null);
    }
    this.#changed();
  }

  /** @param {number} index @param {string} version */
  async #fetch(index, version) {
    const entry = Object.assign(this.#list[index], { asked: version });
    this.loading++;
    try {
      const image = await this.#decode(await fetch(`${this.#route}/${index}`));
      if (entry.version === version && this.#list.includes(entry)) {
        this.#gl.deleteTexture(entry.texture ?? null);
        entry.texture = this.#upload(image);
      }
      if (image instanceof ImageBitmap) image.close();
    } catch (error) {
      if (entry.version === version)
        entry.problem = error instanceof Error ? error.message : String(error);
    }
    this.loading--;
    this.#changed();
  }

  /** @param {Response} response @returns {Promise<ImageBitmap | ArrayBuffer>} */
  async #decode(response) {
    if (!response.ok) throw new Error(await response.text());
    if (response.headers.get("Content-Type") === "image/vnd-ms.dds") return response.arrayBuffer();
    const image = await createImageBitmap(await response.blob(), RAW_PIXELS);
    const most = this.#gl.getParameter(this.#gl.MAX_TEXTURE_SIZE);
    const [resizeWidth, resizeHeight] = [image.width, image.height].map((side) =>
      Math.min(side, most),
    );
    return Math.max(image.width, image.height) > most
      ? createImageBitmap(image, { ...RAW_PIXELS, resizeWidth, resizeHeight })
      : image;
  }

  /** @param {TexImageSource | ArrayBuffer} image @returns {WebGLTexture} */
  #upload(image) {
    const gl = this.#gl;
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    if (image instanceof ArrayBuffer) {
      this.#uploadLevels(image);
    } else {
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, image);
      gl.generateMipmap(gl.TEXTURE_2D);
    }
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
    if (gl.getExtension("EXT_texture_filter_anisotropic"))
      gl.texParameterf(gl.TEXTURE_2D, MAX_ANISOTROPY, 8);
    return texture;
  }

  /** Leaves out the levels that are too large for the card. @param {ArrayBuffer} dds It has all its levels. */
  #uploadLevels(dds) {
    const gl = this.#gl;
    const [format, bytesPerBlock] = S3TC[new TextDecoder().decode(dds.slice(84, 88))];
    const [fullHeight, fullWidth] = new Uint32Array(dds, 12, 2);
    const most = gl.getParameter(gl.MAX_TEXTURE_SIZE);
    let [offset, level] = [DDS_HEADER, 0];
    for (let shift = 0; Math.max(fullWidth, fullHeight) >> shift > 0; shift++) {
      const [width, height] = [fullWidth, fullHeight].map((side) => Math.max(side >> shift, 1));
      const length = Math.ceil(width / 4) * Math.ceil(height / 4) * bytesPerBlock;
      const blocks = new Uint8Array(dds, offset, length);
      if (Math.max(width, height) <= most)
        gl.compressedTexImage2D(gl.TEXTURE_2D, level++, format, width, height, 0, blocks);
      offset += length;
    }
  }
}
