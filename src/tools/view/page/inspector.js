// Says why the part that was clicked is where it is.

import { byId, dim, fill, make, short } from "./dom.js";

/** @import { Link, Manipulator, Part, Source } from "./types" */

const [WIDTH, HEIGHT, MARGIN] = [300, 96, 16];
/** Of a translation's X, Y and Z. */
const AXES = ["#ff7b72", "#7ee787", "#5fb0ff"];

/** @param {Manipulator} manipulator @returns {HTMLElement[]} */
export function describeManipulator({ kind, names, tooltip, takes_wheel: takesWheel }) {
  return [
    make("strong", {}, tooltip || "No tooltip"),
    ...names.map((name) => make("div", {}, name)),
    dim(`${kind} manipulator${takesWheel ? " · takes the wheel" : ""}`),
  ];
}

/** @param {Source} lines @returns {HTMLElement} */
function source(lines) {
  return make(
    "pre",
    {},
    ...lines.flatMap(([line, text]) => [make("span", {}, `${line}  `), `${text}\n`]),
  );
}

/** @param {string} tag @param {Record<string, string | number>} attributes @param {(Node | string)[]} children @returns {Element} */
function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, `${value}`));
  element.append(...children);
  return element;
}

/** The keys, with the present value on them or on a dashed line past them. @param {Link} link @returns {Element} */
function plot({ curves, input, output }) {
  const points = [...curves.flat(), ...output.map((it) => [input, it])];
  const [xs, ys] = [0, 1].map((axis) =>
    [Math.min, Math.max].map((pick) => points.map((it) => it[axis]).reduce((a, b) => pick(a, b))),
  );
  const along = (/** @type {number} */ value, /** @type {number[]} */ [low, high]) =>
    high > low ? (value - low) / (high - low) : 0.5;
  const at = (/** @type {number[]} */ [x, y]) => [
    MARGIN + along(x, xs) * (WIDTH - 2 * MARGIN),
    HEIGHT - MARGIN - along(y, ys) * (HEIGHT - 2 * MARGIN),
  ];
  const marks = curves
    .filter((keys) => keys.length > 0)
    .flatMap((keys, index) => {
      const [stroke, now] = [curves.length > 1 ? AXES[index] : AXES[2], [input, output[index]]];
      const line = (/** @type {number[][]} */ through, dashes = "") =>
        shape("polyline", {
          points: through.map(at).join(" "),
          fill: "none",
          stroke,
          "stroke-dasharray": dashes,
        });
      const dot = (/** @type {number[]} */ point, r = 1.8, fill = stroke) =>
        shape("circle", { cx: at(point)[0], cy: at(point)[1], r, fill });
      const [first, last] = [keys[0], keys[keys.length - 1]];
      const beyond = input < first[0] ? [first, now] : input > last[0] ? [last, now] : [];
      return [
        line(keys),
        line(beyond, "3 3"),
        ...keys.slice(0, 200).map((key) => dot(key)),
        dot(now, 3.5, "#ffa733"),
      ];
    });
  const label = (/** @type {string} */ text, x = 3, y = HEIGHT - 3, anchor = "start") =>
    shape("text", { x, y, "text-anchor": anchor }, text);
  const labels = [
    label(short(xs[0])),
    label(short(xs[1]), WIDTH - 3, HEIGHT - 3, "end"),
    label(`${short(ys[0])} to ${short(ys[1])}`, 3, 11),
  ];
  return shape(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Key curve" },
    ...marks,
    ...labels,
  );
}

/** @param {Link} link @returns {(Element | false)[]} */
function state(link) {
  const { kind, dataref, input, output, pivot, axis } = link;
  const isSwitch = kind === "show" || kind === "hide";
  const triple = (/** @type {number[]} */ numbers) =>
    numbers.map((number) => short(Number(number.toFixed(6)))).join(", ");
  const result = isSwitch
    ? output[0]
      ? "acts"
      : "does not act"
    : `${triple(output)}${kind === "rotate" ? "°" : " m"}`;
  return [
    make(
      "div",
      {},
      make("strong", {}, `${kind} `),
      dataref ? `at ${short(input)}: ${result}` : result,
    ),
    dataref !== null && !isSwitch && plot(link),
    dataref !== null && axis !== null && dim(`pivot ${triple(pivot)} · axis ${triple(axis)}`),
  ];
}

export class Inspector {
  /** What the fixed elements were built from. They stay while values move, so they can be clicked. */
  #key = "";
  /** @type {HTMLElement[]} */
  #states = [];
  #hidden = make("p", { className: "warning" });
  #joints = make("div");
  #placement = make("div", { id: "placement" });
  #reveal;

  /** @param {(dataref: string) => void} reveal */
  constructor(reveal) {
    this.#reveal = reveal;
  }

  /** @param {Part | null} part */
  show(part) {
    const key = JSON.stringify([part?.title, part?.source, part?.chain.map((link) => link.source)]);
    if (key !== this.#key) this.#build(part);
    this.#key = key;
    part?.chain.forEach((link, index) => fill(this.#states[index], ...state(link)));
    this.#hidden.textContent = part?.hidden ?? "";
    fill(
      this.#placement,
      ...(part?.facts ?? []).map((fact) => make("div", {}, fact)),
      ...(part?.values ?? []).map(([name, value]) =>
        make("div", { className: "row spread" }, dim(name), make("span", {}, short(value))),
      ),
    );
    fill(
      this.#joints,
      ...(part?.joints ?? []).map(([name, shares]) => {
        const held = shares
          .filter((it) => it.share >= 0.005)
          .map((it) => `${it.layer} ${Math.round(100 * it.share)}%`);
        return make(
          "div",
          { className: "row spread" },
          make("span", {}, name),
          dim(held.join(", ") || "rest"),
        );
      }),
    );
  }

  /** @param {Part | null} part */
  #build(part) {
    if (!part)
      return fill(
        byId("part"),
        make("h2", {}, "Part"),
        dim("Click a part to see why it is where it is."),
      );
    this.#states = part.chain.map(() => make("div"));
    const cards = part.chain.map(({ dataref, source: lines }, index) =>
      make(
        "div",
        { className: dataref ? "card" : "card static" },
        dataref !== null &&
          make(
            "button",
            {
              className: "name note",
              title: "Find its slider",
              onclick: () => this.#reveal(dataref),
            },
            dataref,
          ),
        this.#states[index],
        make(
          "details",
          { open: dataref !== null && lines.length <= 6 },
          make("summary", { className: "dim" }, `line ${lines[0][0]}`),
          source(lines),
        ),
      ),
    );
    const manipulator =
      part.manipulator &&
      make("div", { className: "card" }, ...describeManipulator(part.manipulator));
    const isStill = part.chain.length + part.joints.length + part.facts.length === 0;
    fill(
      byId("part"),
      make("h2", {}, part.title),
      this.#hidden,
      this.#placement,
      part.source.length > 0 && source(part.source),
      manipulator,
      ...cards,
      this.#joints,
      isStill && dim("Nothing moves it."),
    );
  }
}
