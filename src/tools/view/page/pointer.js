// Decides whether the pointer moves the camera, picks a part or works a control.

import { byId, fill } from "./dom.js";
import { describeManipulator } from "./inspector.js";
import { beginDrag, zoom } from "./navigation.js";
import { Hand, cursorOf } from "./operate.js";
import { cast } from "./picking.js";

/** @import { Placed } from "./geometry.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Order } from "./types" */

/** A press that moves less than this many pixels is a click. */
const SLOP = 4;
/** Milliseconds within which a second click is a double click, and the wheel goes on zooming. */
const MOMENT = 350;

/** @param {MouseEvent} a @param {MouseEvent} b @returns {number} */
const pixelsBetween = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

export class Pointer {
  isOperating = false;
  /** @type {{ first: PointerEvent, last: PointerEvent, move?: (x: number, y: number) => void } | null} */
  #press = null;
  /** @type {{ event: MouseEvent, passed: Set<number> } | null} The hidden parts picked in one place. */
  #lastClick = null;
  /** @type {MouseEvent | null} */
  #hovering = null;
  #zoomedAt = -Infinity;
  /** @type {WheelEvent | null} The last one over a control, unless there has been a press since. */
  #lastWheel = null;
  #stage;
  #order;

  /** @param {Stage} stage @param {(order: Order) => void} order */
  constructor(stage, order) {
    this.#stage = stage;
    this.#order = order;
    this.hand = new Hand(stage, order);
    const { canvas } = stage;
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => this.#down(event);
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = (event) => this.#up(event);
    canvas.onlostpointercapture = () => this.#letGo();
    addEventListener("blur", () => this.#letGo());
    canvas.onpointerleave = () => this.#hover(null);
    canvas.ondblclick = (event) => {
      const batch = this.isOperating ? undefined : this.#pick(event);
      if (batch) order({ measure: [[batch.index, batch.copy]] });
    };
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  /** @param {MouseEvent} event @param {Set<number>} passed @returns {Placed | undefined} */
  #pick(event, passed = new Set()) {
    const stage = this.#stage;
    const overlays = stage.overlays().filter((batch) => !passed.has(batch.id));
    return cast(stage, stage.direction(event), stage.solids(), overlays)?.batch;
  }

  /** @param {PointerEvent} event */
  #down(event) {
    this.#stage.canvas.setPointerCapture(event.pointerId);
    this.#lastWheel = null;
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    const spot = this.isOperating && event.button === 0 && !event.shiftKey && this.hand.find(event);
    if (spot && (spot.manipulator || spot.batch.reaches_panel)) this.hand.press(spot, event);
    if (!spot || !spot.manipulator) this.#press = { first: event, last: event };
    byId("tip").hidden = true;
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const press = this.#press;
    if (this.hand.isPressing) return this.hand.drag(event);
    if (!press) return this.#hover(event);
    if (!press.move && pixelsBetween(event, press.first) < SLOP) return;
    press.move ??= beginDrag(this.#stage, press.first);
    press.move(event.clientX - press.last.clientX, event.clientY - press.last.clientY);
    press.last = event;
    this.#stage.redraw();
  }

  /** @param {PointerEvent} event */
  #up(event) {
    const isClick = this.#press?.first.button === 0 && !this.#press.move;
    this.#letGo();
    if (isClick && !this.isOperating) this.#select(event);
    this.#hover(event);
  }

  #letGo() {
    this.#press = null;
    this.hand.release();
  }

  /** Another click in the same place goes on to the next hidden part there. @param {MouseEvent} event */
  #select(event) {
    const last =
      this.#lastClick && pixelsBetween(event, this.#lastClick.event) < SLOP
        ? this.#lastClick
        : null;
    if (last && event.timeStamp - last.event.timeStamp < MOMENT) return;
    const passed = last?.passed ?? new Set();
    let batch = this.#pick(event, passed);
    if (!batch || batch.isVisible) passed.clear();
    batch ??= this.#pick(event);
    if (batch && !batch.isVisible) passed.add(batch.id);
    this.#lastClick = { event, passed };
    this.#order({ select: batch ? [batch.index, batch.copy] : null });
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const mayOperate = this.isOperating && event.timeStamp - this.#zoomedAt > MOMENT;
    const spot = mayOperate && this.hand.find(event);
    if (!spot || !(spot.manipulator?.takes_wheel || spot.batch.reaches_panel))
      return this.#zoom(event);
    this.#lastWheel = event;
    this.hand.turnWheel(spot, event);
  }

  /** Nothing on the panel has taken the press or the wheel, so the camera does. */
  miss() {
    if (this.#lastWheel) this.#zoom(this.#lastWheel);
    else this.hand.release();
  }

  /** @param {WheelEvent} event */
  #zoom(event) {
    this.#zoomedAt = event.timeStamp;
    zoom(this.#stage, event);
    this.#stage.redraw();
  }

  /** It looks once a frame at most. @param {MouseEvent | null} event */
  #hover(event) {
    if (!this.#hovering) requestAnimationFrame(() => this.#showTip());
    this.#hovering = event;
    if (!event) byId("tip").hidden = true;
  }

  #showTip() {
    const [event, tip, { canvas, shows }] = [this.#hovering, byId("tip"), this.#stage];
    this.#hovering = null;
    if (!event || this.hand.isPressing) return;
    const spot = this.isOperating ? this.hand.find(event) : undefined;
    canvas.style.cursor = spot ? cursorOf(spot) : "";
    const index =
      (!this.isOperating && shows.manipulators ? this.#pick(event) : spot?.batch)?.manipulator ??
      null;
    tip.hidden = index === null;
    if (index === null) return;
    fill(tip, ...describeManipulator(this.hand.manipulators[index]));
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const [x, y] = [event.clientX - left, event.clientY - top];
    tip.style.left = `${Math.max(0, Math.min(x + 16, width - tip.offsetWidth))}px`;
    tip.style.top = `${y + 22 + tip.offsetHeight < height ? y + 22 : y - 14 - tip.offsetHeight}px`;
  }
}
