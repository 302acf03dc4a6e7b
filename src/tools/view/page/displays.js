// The panel and the scripts' windows, shown flat in frames that float over the picture.

import { byId, dim, fill, make } from "./dom.js";
import { Wheel } from "./operate.js";
import { RAW_PIXELS } from "./textures.js";

/** @import { DisplayInfo, Order, Patch } from "./types" */

const PANEL = "panel";
/** How far each frame opens from the one before, in pixels. */
const CASCADE = 28;

/**
 * The PNGs are the last of the bytes, and each is followed by its length.
 * @param {number} count
 * @param {ArrayBuffer} bytes
 * @returns {Promise<ImageBitmap[]>}
 */
export function decodePatches(count, bytes) {
  const pictures = [];
  for (let end = bytes.byteLength - 4; pictures.length < count;) {
    const length = new DataView(bytes).getUint32(end, true);
    pictures.unshift(
      createImageBitmap(new Blob([new Uint8Array(bytes, end - length, length)]), RAW_PIXELS),
    );
    end -= length + 4;
  }
  return Promise.all(pictures);
}

class Frame {
  static #topmost = 0;
  canvas = make("canvas");
  #view = make("div", { className: "view" }, this.canvas);
  #wheel = new Wheel();
  /** In the display's own pixels, which may be more than the canvas has. */
  #width = 0;

  /**
   * @param {string} name
   * @param {(order: Order) => void} order
   * @param {(isOpen: boolean) => void} open
   */
  constructor(name, order, open) {
    const title = name === PANEL ? "Panel" : name;
    const close = make("button", { ariaLabel: `Close ${title}`, onclick: () => open(false) }, "×");
    const zoom = make("button", { title: "Show it at its own size", ariaPressed: "false" }, "1:1");
    zoom.onclick = () => (zoom.ariaPressed = `${this.#view.classList.toggle("actual")}`);
    this.place = make("output", { className: "dim" });
    const bar = make(
      "div",
      { className: "row" },
      make("strong", {}, title),
      this.place,
      zoom,
      close,
    );
    this.element = make(
      "div",
      { className: "display", hidden: true, ariaLabel: title },
      bar,
      this.#view,
    );
    this.button = make("button", { onclick: () => open(Boolean(this.element.hidden)) }, title);
    this.element.onpointerdown = () => this.#raise();
    this.#moveBy(bar);
    this.#operate(name, order);
  }

  /** @param {DisplayInfo} info */
  resize({ size, sent_size: [width, height] }) {
    const { canvas, element } = this;
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    if (this.#width === size[0]) return;
    this.#width = size[0];
    element.style.setProperty("--own-width", `${size[0]}px`);
    element.style.width = `min(${size[0] + 2}px, 70%, ${(75 * size[0]) / Math.max(1, size[1])}vh)`;
  }

  /** @param {boolean} isOpen */
  show(isOpen) {
    if (isOpen && this.element.hidden) this.#raise();
    this.element.hidden = !isOpen;
    this.button.ariaPressed = `${isOpen}`;
  }

  #raise() {
    this.element.style.zIndex = `${++Frame.#topmost}`;
  }

  /** @param {HTMLElement} bar */
  #moveBy(bar) {
    const { element } = this;
    bar.onpointerdown = (event) => {
      if (!(event.target instanceof HTMLButtonElement)) bar.setPointerCapture(event.pointerId);
    };
    bar.onpointermove = ({ pointerId, movementX, movementY }) => {
      if (!bar.hasPointerCapture(pointerId)) return;
      element.style.left = `${Math.max(0, element.offsetLeft + movementX)}px`;
      element.style.top = `${Math.max(0, element.offsetTop + movementY)}px`;
    };
  }

  /** @param {string} name @param {(order: Order) => void} order */
  #operate(name, order) {
    const { canvas } = this;
    canvas.onpointerdown = (event) => {
      if (event.button !== 0) return;
      canvas.setPointerCapture(event.pointerId);
      order({ use_display: { name, pixel: this.#pixel(event), notches: null } });
    };
    canvas.onpointermove = (event) => {
      const pixel = this.#pixel(event);
      this.place.textContent = pixel.join(", ");
      if (canvas.hasPointerCapture(event.pointerId)) order({ drag_on_display: pixel });
    };
    canvas.onlostpointercapture = () => order("release");
    canvas.onwheel = (event) => {
      // A display that is larger than its frame scrolls instead.
      if (this.#view.scrollHeight > this.#view.clientHeight + 1) return;
      const notches = this.#wheel.notches(event);
      if (notches !== 0) order({ use_display: { name, pixel: this.#pixel(event), notches } });
    };
  }

  /** @param {MouseEvent} event @returns {number[]} From the bottom left. */
  #pixel({ clientX, clientY }) {
    const { left, bottom, width } = this.canvas.getBoundingClientRect();
    return [clientX - left, bottom - clientY].map((part) =>
      Math.round((part * this.#width) / width),
    );
  }
}

export class Displays {
  /** @type {Map<string, Frame>} In the server's order. */
  #frames = new Map();
  #order;

  /** @param {(order: Order) => void} order */
  constructor(order) {
    this.#order = order;
  }

  /** @returns {boolean} */
  get isAnyOpen() {
    return [...this.#frames.values()].some(({ element }) => !element.hidden);
  }

  /** @param {string[]} sentences On what only X-Plane can draw. */
  showUndrawn(sentences) {
    const notes = sentences.map((text) => dim(`${text[0].toUpperCase()}${text.slice(1)}.`));
    fill(byId("undrawn"), ...notes);
  }

  /** @param {DisplayInfo[]} infos */
  list(infos) {
    const old = this.#frames;
    this.#frames = new Map();
    for (const info of infos) {
      const { name, size } = info;
      const frame = old.get(name) ?? this.#add(name);
      frame.resize(info);
      if (name !== PANEL) frame.show(Math.min(...size) > 0);
      this.#frames.set(name, frame);
      old.delete(name);
    }
    for (const { element } of old.values()) element.remove();
    fill(byId("display-list"), ...[...this.#frames.values()].map(({ button }) => button));
    byId("displays").hidden = infos.length === 0 && !byId("undrawn").hasChildNodes();
  }

  /** @param {string} name @returns {Frame} */
  #add(name) {
    /** @type {Frame} */
    const frame = new Frame(name, this.#order, (isOpen) =>
      name === PANEL ? frame.show(isOpen) : this.#order({ window: [name, isOpen] }),
    );
    frame.show(false);
    frame.element.style.left =
      frame.element.style.top = `${12 + CASCADE * (this.#frames.size % 8)}px`;
    byId("canvas").after(frame.element);
    return frame;
  }

  /** @param {Patch} patch @param {ImageBitmap} pixels @returns {boolean} Whether they are the panel's. */
  paint({ display, is_glow: isGlow, rectangle: [left, top] }, pixels) {
    const [name, { canvas }] = [...this.#frames][display];
    const context = isGlow ? null : canvas.getContext("2d");
    context?.clearRect(left, top, pixels.width, pixels.height);
    context?.drawImage(pixels, left, top);
    return name === PANEL;
  }
}
