// What the last control that was operated has caused, and the steps so far.

import { byId, dim, fill, folded, make, short } from "./dom.js";

/** @import { Explanation, Order, Place, Value } from "./types" */

/** Of the datarefs and of the parts, so many are shown, and so many more when the list is opened. */
const [FEW, MOST] = [5, 100];

/** @param {Place} place @returns {string} */
const placeText = ({ path, line }) => `${path}:${line}`;

/** @param {Value} value @returns {string} */
const valueText = (value) => (typeof value === "number" ? short(value) : JSON.stringify(value));

/** @param {string} title @param {HTMLElement[]} rows @returns {(HTMLElement | false)[]} */
function step(title, rows) {
  const more =
    rows.length > FEW &&
    folded(`More: ${title.toLowerCase()}`, rows.length - FEW, rows.slice(FEW, MOST), false);
  return [rows.length > 0 && make("h3", {}, title), ...rows.slice(0, FEW), more];
}

/**
 * @param {Explanation} explanation
 * @param {boolean} hasScripts
 * @returns {[className: string, text: string]} How the chain ends.
 */
function outcome(explanation, hasScripts) {
  const { verdict, reason, moves, displays, values, errors, is_watching: isWatching } = explanation;
  const isBroken = ["dead", "fails", "sound_only", "undone"].includes(verdict);
  const isVisible = moves || displays.length > 0;
  if (verdict === "passive") return ["dim", "This manipulator only takes the click."];
  if (hasScripts && isBroken) return ["error", `The chain breaks here: ${reason}.`];
  if (hasScripts && verdict === "unverified") return ["warning", `The chain ends here: ${reason}.`];
  if (errors.own.length > 0)
    return [
      "error",
      `${moves ? "Parts moved, but its" : "Its"} script has failed: ${errors.own[0]}.`,
    ];
  if (hasScripts ? verdict === "works" && isVisible : isVisible) return ["works", "It works."];
  if (isWatching) return ["dim", "Watching for effects…"];
  if (verdict === "left_to_simulator")
    return [
      "dim",
      `This is left to X-Plane: ${reason ?? "objanim does not imitate that command"}.`,
    ];
  if (!hasScripts && values.length === 0)
    return ["warning", "Nothing changed. No scripts are running."];
  if (verdict === "moves_only_itself") return ["warning", `It moves only itself: ${reason}.`];
  if (verdict === "no_effect_seen") return ["warning", `No effect was seen: ${reason}.`];
  return ["warning", "Datarefs changed, but no part moved."];
}

export class Trace {
  hasScripts = false;
  #reveal;
  /** It outlasts its rows, so that it stays scrolled. */
  #chain = make("div", { className: "chain" });
  #head = make("div");

  /** @param {(order: Order) => void} order @param {(dataref: string) => void} reveal */
  constructor(order, reveal) {
    this.#reveal = reveal;
    const form = /** @type {HTMLFormElement} */ (byId("steps").querySelector("form"));
    form.onsubmit = (event) => {
      event.preventDefault();
      const name = /** @type {HTMLInputElement} */ (form.querySelector("input"));
      order({ save: name.value.trim() || name.placeholder });
    };
  }

  /** @param {string} name @param {string} dataref @returns {HTMLElement} */
  #link(name, dataref = name) {
    // The list is built again while values move, which a click would not outlast.
    const find = () => this.#reveal(dataref);
    const onkeydown = (/** @type {KeyboardEvent} */ { key }) => void (key === "Enter" && find());
    return make(
      "button",
      { className: "name note", title: "Find it in the list", onpointerdown: find, onkeydown },
      name,
    );
  }

  /** @param {Explanation | null} explanation */
  show(explanation) {
    if (!explanation) return fill(byId("trace"));
    const { tooltip, object, line, type, names, handlers, source, values, parts } = explanation;
    const isCommand = explanation.fires_commands;
    const nameRows = names.map((name) => make("div", {}, this.#link(name)));
    const handlerRows = handlers.map((place, index) =>
      make(
        "div",
        {},
        placeText(place),
        Boolean(source[index]) && make("pre", { className: "dim" }, source[index]),
      ),
    );
    const valueRows = values.map(({ name, from, to, by }) =>
      make(
        "div",
        {},
        this.#link(name),
        ` ${from === null ? "" : short(from)} → ${valueText(to)}`,
        by && dim(`by ${placeText(by)}`),
      ),
    );
    const partRows = parts.map((part) => make("div", {}, `${placeText(part)} ${part.description}`));
    const displayRows = explanation.displays.map(({ name, texts }) =>
      make("div", {}, name, ...texts.map((shown) => make("pre", { className: "dim" }, shown))),
    );
    const [className, text] = outcome(explanation, this.hasScripts);
    const errorRows = [...explanation.errors.own.slice(1), ...explanation.errors.others].map(
      (error) => make("pre", { className: "error" }, error),
    );
    fill(
      this.#head,
      make("h2", {}, tooltip || "No tooltip"),
      dim(`${object}:${line} · ${type}`),
      make("p", { className }, text),
    );
    fill(
      this.#chain,
      ...step(isCommand ? "Fires" : "Writes", nameRows),
      ...step(isCommand ? "Handled by" : "Heard by", handlerRows),
      ...step("Changes", valueRows),
      ...step("Moves", partRows),
      ...step("Redraws", displayRows),
      ...step("Errors that recur", errorRows),
    );
    if (!this.#chain.isConnected) fill(byId("trace"), this.#head, this.#chain);
  }

  /** @param {string[]} steps */
  showSteps(steps) {
    const section = byId("steps");
    const [count, list, name] = [".count", "ol", "input"].map(
      (selector) => /** @type {Element} */ (section.querySelector(selector)),
    );
    section.hidden = steps.length === 0 || !this.hasScripts;
    count.textContent = `${steps.length}`;
    fill(list, ...steps.map((text) => make("li", {}, text)));
    name.setAttribute("placeholder", steps.at(-1) ?? "");
  }
}
