// A slider for each dataref and a button for each command, grouped by namespace.

import { byId, dim, fill, make, short } from "./dom.js";

/** @import { Answer, Control, Order } from "./types" */
/** @typedef {Control & { value: number, isGiven: boolean, refresh?: () => void }} State */

/** With more controls than this in the list, groups start closed, and are built as they open. */
const FEW = 40;

export class Controls {
  /** @type {State[]} */
  #states = [];
  /** @type {Map<string, boolean>} The groups that the user has opened or closed. */
  #toggled = new Map();
  /** @type {string | null} */
  #swept = null;
  /** @type {string | null} */
  traced = null;
  #search = /** @type {HTMLInputElement} */ (byId("search"));
  #order;

  /** @param {(order: Order) => void} order */
  constructor(order) {
    this.#order = order;
    this.#search.oninput = () => this.#list();
    byId("reset").onclick = () => order("reset");
  }

  /** @param {Answer} answer */
  hear({ catalog, values, status }) {
    if (catalog) {
      this.#states = catalog.controls.map((control) => ({ ...control, value: 0, isGiven: false }));
      this.#list();
      if (this.traced) this.#order({ trace: this.traced });
    }
    for (const [index, value, isGiven] of values)
      Object.assign(this.#states[index], { value, isGiven }).refresh?.();
    if (status && status.sweep !== this.#swept) {
      this.#swept = status.sweep;
      this.#states.forEach((state) => state.refresh?.());
    }
  }

  /** Lights up what a dataref drives. @param {string | null} name */
  trace(name) {
    this.traced = name;
    this.#order({ trace: name ?? "" });
    this.#states.forEach((state) => state.refresh?.());
  }

  /** Shows the control of one dataref. @param {string} name */
  reveal(name) {
    this.#search.value = name;
    this.#list();
  }

  #list() {
    const words = this.#search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const path = (/** @type {State} */ { name }) => name.replace(/^CMND=/, "");
    // `name` and `name[0]` are one dataref.
    const text = (/** @type {State} */ it) => `${it.name}[0] ${it.description}`.toLowerCase();
    const found = this.#states.filter((it) => words.every((word) => text(it).includes(word)));
    found.sort((a, b) => path(a).localeCompare(path(b), "en", { numeric: true }));
    /** @type {Map<string, State[]>} */
    const groups = new Map();
    for (const state of found) {
      const namespace = path(state).split("/").slice(0, -1).slice(0, 3).join("/");
      (groups.get(namespace) ?? groups.set(namespace, []).get(namespace))?.push(state);
    }
    const elements = [...groups].map(([namespace, states]) => {
      const summary = make(
        "summary",
        {},
        namespace || "No namespace",
        make("span", { className: "count" }, `${states.length}`),
      );
      const group = make(
        "details",
        { open: (words.length === 0 ? this.#toggled.get(namespace) : null) ?? found.length <= FEW },
        summary,
      );
      summary.onclick = () => void this.#toggled.set(namespace, !group.open);
      const build = () =>
        group.open &&
        group.children.length === 1 &&
        group.append(
          ...states.map((it) => this.#row(it, path(it).slice(namespace.length).replace(/^\//, ""))),
        );
      group.ontoggle = build;
      build();
      return group;
    });
    fill(
      byId("controls"),
      ...elements,
      found.length === 0 &&
        make(
          "p",
          { className: "dim" },
          words.length > 0 ? "Nothing matches." : "Nothing here reads a dataref.",
        ),
    );
  }

  /** @param {State} state @param {string} label @returns {HTMLElement} */
  #row(state, label) {
    const { name, span, units, description } = state;
    const give = (/** @type {number | null} */ value) => this.#order({ give: [name, value] });
    const title = make(
      "button",
      {
        className: "name",
        title: `Light up what ${name} drives`,
        onclick: () => this.trace(this.traced === name ? null : name),
      },
      label,
    );
    const release = make(
      "button",
      { className: "release", title: "Take back your value", onclick: () => give(null) },
      "×",
    );
    const sweep = make(
      "button",
      {
        className: "sweep",
        title: "Sweep over its keys",
        onclick: () => this.#order({ sweep: this.#swept === name ? null : name }),
      },
      "▶",
    );
    const slider = make("input", {
      type: "range",
      min: `${span[0]}`,
      max: `${span[1]}`,
      ariaLabel: name,
      oninput: () => give(slider.valueAsNumber),
    });
    slider.step = state.is_integer && span.every(Number.isInteger) ? "1" : "any";
    const number = make("input", {
      type: "number",
      step: "any",
      ariaLabel: `Value of ${name}`,
      onchange: () => give(number.valueAsNumber),
    });
    const press = make(
      "button",
      { className: "press", title: "The command is held while this is" },
      "Press",
    );
    press.onpointerdown = ({ pointerId }) => {
      press.setPointerCapture(pointerId);
      give(1);
    };
    press.onkeydown = ({ key, repeat }) =>
      void ([" ", "Enter"].includes(key) && !repeat && give(1));
    press.onlostpointercapture = press.onkeyup = () => give(null);

    const lines = name.startsWith("CMND=")
      ? [[title, press]]
      : [
          [title, release],
          [slider, number, sweep],
        ];
    const row = make(
      "div",
      { className: "control" },
      ...lines.map((line) => make("div", { className: "row" }, ...line)),
      dim([units, description].filter(Boolean).join(" · ")),
    );
    state.refresh = () => {
      if (!slider.matches(":active")) slider.valueAsNumber = state.value;
      if (document.activeElement !== number) number.value = short(state.value);
      row.classList.toggle("given", state.isGiven);
      press.ariaPressed = `${state.value !== 0}`;
      sweep.ariaPressed = `${this.#swept === name}`;
      title.ariaPressed = `${this.traced === name}`;
    };
    number.onblur = state.refresh;
    state.refresh();
    return row;
  }
}
