// The WebSocket. One exchange is under way at a time, so neither end can fall behind.

/** @import { Answer, Order } from "./types" */

/** Milliseconds between exchanges while nothing moves, which is how soon a reload shows. */
const IDLE = 150;

export class Link {
  /** @type {Order[]} */
  #orders = [];
  #socket = new WebSocket(new URL("socket", location.href.replace(/^http/, "ws")));
  #isWaiting = true;
  #timer = 0;

  /**
   * @param {(answer: Answer, words: ArrayBuffer) => boolean} hear Returns whether things move.
   * @param {() => void} close
   */
  constructor(hear, close) {
    let text = "";
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => this.#send();
    this.#socket.onclose = close;
    this.#socket.onmessage = ({ data }) => {
      if (typeof data === "string") {
        text = data;
      } else if (hear(JSON.parse(text), data) || this.#orders.length > 0) {
        requestAnimationFrame(() => this.#send());
      } else {
        this.#isWaiting = false;
        this.#timer = setTimeout(() => this.#send(), IDLE);
      }
    };
  }

  /** @param {Order} order */
  order(order) {
    this.#orders.push(order);
    if (!this.#isWaiting) this.#send();
  }

  #send() {
    clearTimeout(this.#timer);
    this.#isWaiting = true;
    if (this.#socket.readyState === WebSocket.OPEN)
      this.#socket.send(JSON.stringify(this.#orders.splice(0)));
  }
}
