// The WebSocket. One exchange is under way at a time, so neither end can fall behind.

/** @import { Answer, Order } from "./types" */

/** Milliseconds between exchanges while nothing moves, which is how soon a reload shows. */
const IDLE = 150;
/** After an answer that took longer, the next is asked for at once, and made while the page is drawn. */
const SLOW = 20;

/** @param {Order | undefined} order @returns {boolean} */
const isDrag = (order) =>
  ["drag", "drag_on_display"].some((kind) => Object.hasOwn(Object(order), kind));

export class Link {
  /** @type {Order[]} */
  #orders = [];
  #socket = new WebSocket(new URL("socket", location.href.replace(/^http/, "ws")));
  #isWaiting = true;
  #timer = 0;
  #frame = 0;
  #sentAt = Infinity;

  /**
   * @param {(answer: Answer, words: ArrayBuffer) => Promise<boolean>} hear Returns whether things move.
   * @param {() => void} close
   */
  constructor(hear, close) {
    let [text, isSlow] = ["", false];
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => this.#send();
    this.#socket.onclose = () => {
      this.#sentAt = Infinity;
      close();
    };
    this.#socket.onmessage = async ({ data }) => {
      if (typeof data === "string") {
        [text, isSlow, this.#sentAt] = [data, performance.now() - this.#sentAt > SLOW, Infinity];
      } else if ((await hear(JSON.parse(text), data)) || this.#orders.length > 0) {
        // A hidden page gets no frames, so an order must not have to wait for one.
        this.#isWaiting = false;
        this.#frame = requestAnimationFrame(() => this.#send());
        if (document.hidden ? this.#orders.length > 0 : isSlow && data.byteLength > 0) this.#send();
      } else {
        this.#isWaiting = false;
        this.#timer = setTimeout(() => this.#send(), IDLE);
      }
    };
  }

  /** @returns {boolean} Whether the server is taking long to answer. */
  isStalled() {
    return performance.now() - this.#sentAt > 700;
  }

  /** @param {Order} order */
  order(order) {
    // Only the latest place of the pointer counts.
    if (isDrag(order) && isDrag(this.#orders.at(-1))) this.#orders.pop();
    this.#orders.push(order);
    if (!this.#isWaiting) this.#send();
  }

  #send() {
    clearTimeout(this.#timer);
    cancelAnimationFrame(this.#frame);
    this.#isWaiting = true;
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    this.#socket.send(JSON.stringify(this.#orders.splice(0)));
    this.#sentAt = performance.now();
  }
}
