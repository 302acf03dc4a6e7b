// The header's buttons and lists, and the keys that stand for them.

import { byId, fill, make, short } from "./dom.js";
import { recall, remember } from "./memory.js";
import { walk } from "./navigation.js";
import { separation } from "./vector.js";

/** @import { Pointer } from "./pointer.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Bounds, Manifest, Order, Status } from "./types" */

/** In an airport, in metres: a step of the camera, and the size of what one looks at closely. */
const [AIRPORT_STRIDE, AIRPORT_DETAIL] = [0.6, 100];
const SWITCHES = /** @type {const} */ (["night", "lights", "manipulators", "ghosts"]);

/** @param {string} id @returns {HTMLSelectElement} */
const select = (id) => /** @type {HTMLSelectElement} */ (byId(id));

/** A list with nothing to choose is not shown. @param {string} id @param {string[][]} options Values and their texts. */
function offer(id, options) {
  const chosen = select(id).value;
  fill(
    select(id),
    ...options.map(([value, text]) => make("option", { value, selected: value === chosen }, text)),
  );
  select(id).hidden = options.length < 2;
}

export class Toolbar {
  /** @type {Manifest | undefined} */
  #manifest;
  /** @type {Status | undefined} */
  #status;
  #stage;
  #pointer;
  #order;

  /** @param {Stage} stage @param {Pointer} pointer @param {(order: Order) => void} order */
  constructor(stage, pointer, order) {
    this.#stage = stage;
    this.#pointer = pointer;
    this.#order = order;
    byId("frame").onclick = () => this.#frame();
    byId("play").onclick = () => order({ play: !this.#status?.is_playing });
    byId("rewind").onclick = () => order("rewind");
    byId("outside").onclick = () => this.#goOutside();
    byId("pilot").onclick = () => this.#sit(0);
    byId("seat").onchange = () => {
      this.#sit(Number(select("seat").value));
      // The keys are for walking now.
      if (this.#manifest?.is_airport) byId("seat").blur();
    };
    byId("inspect").onclick = () => this.#setOperating(false);
    byId("operate").onclick = () => this.#setOperating(true);
    byId("lod").onchange = () => {
      stage.distance = JSON.parse(select("lod").value);
      stage.redraw();
    };
    for (const name of ["state", "livery", "clip"])
      byId(name).onchange = () => order({ choose: { [name]: select(name).value || null } });
    for (const name of SWITCHES) {
      byId(name).onclick = () => {
        stage.shows[name] = !stage.shows[name];
        this.#refresh();
      };
    }
    addEventListener("keydown", (event) => this.#hearKey(event));
    // Space plays. It must not press a button again just because the mouse has left the focus there.
    addEventListener("click", ({ target, detail }) => {
      if (detail > 0 && target instanceof HTMLButtonElement) target.blur();
    });
    remember("view", () => {
      const { camera, shows, distance } = stage;
      return this.#manifest && { camera, shows, distance, isOperating: pointer.isOperating };
    });
    this.#refresh();
  }

  /** @param {KeyboardEvent} event */
  #hearKey(event) {
    const { key, target, ctrlKey, metaKey, altKey } = event;
    const isField = target instanceof HTMLInputElement;
    // In a list, a letter picks the entry that starts with it.
    const isTyping =
      target instanceof HTMLSelectElement || (isField && ["text", "search"].includes(target.type));
    if (ctrlKey || metaKey || altKey || isTyping || (isField && key.startsWith("Arrow"))) return;
    if (key === "f") this.#frame();
    else if (key === "i") this.#setOperating(!this.#pointer.isOperating);
    else if (key === "p") this.#sit(0);
    else if (key === " " && target === document.body) byId("play").click();
    else if (walk(this.#stage, event)) this.#stage.redraw();
    else return;
    event.preventDefault();
  }

  /** @param {Manifest} manifest */
  showManifest(manifest) {
    const { title, seats, liveries, clips, is_airport: isAirport } = manifest;
    const [stage, isFirst] = [this.#stage, !this.#manifest];
    this.#manifest = manifest;
    byId("title").textContent = title;
    document.title = `${title} · objanim`;
    byId("seats").hidden = seats.length === 0;
    byId("state").hidden = !manifest.has_states;
    byId("pilot").hidden = isAirport;
    const names = seats.map(({ name }, index) => [`${index}`, name]);
    offer("seat", isAirport ? [["-1", "Stands"], ...names] : [["0", "Seats"], ...names.slice(1)]);
    offer("livery", [["", "Default livery"], ...liveries.map((name) => [name, name])]);
    offer("clip", [
      ["", "Default clip"],
      ...clips.map((name, index) => [
        clips.indexOf(name) === clips.lastIndexOf(name) && name ? name : `${index}`,
        name || `Clip ${index}`,
      ]),
    ]);
    const earlier = isFirst ? recall("view") : null;
    const first = isAirport ? null : manifest.nearest;
    this.#offerLods(manifest, earlier ? earlier.distance : isFirst ? first : stage.distance);
    if (isFirst) {
      if (isAirport) stage.camera.stride = AIRPORT_STRIDE;
      stage.shows.ghosts = !isAirport && stage.solids().length === 0;
      // An aircraft or an airport has so many lights that their marks would hide it.
      stage.shows.lights = seats.length === 0 && !isAirport;
      this.#goOutside();
    }
    if (earlier) {
      Object.assign(stage.camera, earlier.camera, { aspect: stage.camera.aspect });
      Object.assign(stage.shows, earlier.shows);
      this.#pointer.isOperating = earlier.isOperating;
    }
    this.#refresh();
  }

  /** @param {Manifest} manifest @param {number | null} wanted */
  #offerLods({ batches, nearest, is_airport: isAirport }, wanted) {
    const edges = [...new Set(batches.flatMap(({ lod }) => lod))].sort((a, b) => a - b);
    const range = (/** @type {number} */ near, /** @type {number} */ far) =>
      far < 1e30 ? `${short(near)} to ${short(far)} m` : `from ${short(near)} m`;
    const options = isAirport
      ? [
          ["null", "LODs by distance"],
          ["0", "The nearest LODs"],
        ]
      : edges.slice(0, -1).map((near, index) => [`${near}`, range(near, edges[index + 1])]);
    offer("lod", options);
    this.#stage.distance = options.some(([value]) => value === `${wanted}`) ? wanted : nearest;
    select("lod").value = `${this.#stage.distance}`;
  }

  /** @param {Status} status */
  showStatus(status) {
    this.#status = status;
    byId("play").ariaPressed = `${status.is_playing}`;
    const { time, length } = status;
    const total = length === null || time > length + 0.05 ? "" : ` of ${length.toFixed(1)}`;
    byId("time").textContent = `${time.toFixed(1)}${total} s`;
    for (const [name, value] of Object.entries(status.choices)) {
      const list = select(name);
      if (document.activeElement === list) continue;
      const usual = [...list.options].find((option) => option.defaultSelected) ?? list.options[0];
      list.value = value ?? usual?.value;
      // A clip may have been given by its number.
      if (list.selectedIndex < 0) list.selectedIndex = Number(value) + 1;
    }
  }

  /** @param {Bounds} bounds */
  showBounds(bounds) {
    this.#stage.camera.frame(bounds);
    this.#refresh();
  }

  /** @returns {void} */
  #goOutside() {
    if (!this.#manifest) return;
    const { angles, bounds } = this.#manifest.first_view;
    this.#stage.camera.lookFrom(angles);
    if (!bounds) return this.#frame();
    this.#stage.size = this.#manifest.is_airport
      ? AIRPORT_DETAIL
      : separation(bounds.min, bounds.max) || 1;
    this.showBounds(bounds);
  }

  /** @param {number} index */
  #sit(index) {
    const seat = this.#manifest?.seats[index];
    if (!seat) return;
    this.#stage.camera.sit(seat);
    this.#setOperating(!this.#manifest?.is_airport);
  }

  /** Lights often stand far off, so they count only by themselves. */
  #frame() {
    const { part, highlighted } = this.#stage;
    const chosen = this.#stage.geometry.copies.filter(({ index, copy }) =>
      part ? index === part.batch && copy === part.copy : highlighted.has(index),
    );
    const { is_airport: isAirport, first_view: firstView } = this.#manifest ?? {};
    if (chosen.length === 0 && isAirport && firstView?.bounds) return this.#goOutside();
    const shown = [...this.#stage.solids(), ...this.#stage.overlays()];
    const shapes = shown.filter(({ shape }) => shape !== "lights");
    const framed = [chosen, shapes, shown].find((copies) => copies.length > 0) ?? [];
    this.#order({ measure: framed.map(({ index, copy }) => [index, copy]) });
  }

  /** @param {boolean} isOperating */
  #setOperating(isOperating) {
    this.#pointer.isOperating = isOperating;
    if (isOperating) this.#order({ select: null });
    this.#refresh();
  }

  #refresh() {
    const [{ shows, camera }, { isOperating }] = [this.#stage, this.#pointer];
    const seat = this.#manifest?.seats.findIndex(({ name }) => name === camera.seat) ?? -1;
    const pressed = {
      ...shows,
      inspect: !isOperating,
      operate: isOperating,
      outside: camera.seat === null,
      pilot: seat === 0,
    };
    for (const [id, isPressed] of Object.entries(pressed)) byId(id).ariaPressed = `${isPressed}`;
    select("seat").value = `${this.#manifest?.is_airport ? seat : Math.max(seat, 0)}`;
    byId("part").hidden = isOperating;
    const moves =
      camera.seat === null
        ? "Drag to orbit · right-drag to pan · scroll to zoom"
        : "Drag to look · scroll to zoom · W A S D Q E to move";
    byId("hint").textContent =
      `${moves} · click to ${isOperating ? "operate" : "inspect"} · I to switch`;
    this.#stage.redraw();
  }
}
