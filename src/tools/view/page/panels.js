// The lists beside the picture: layers, missing textures and findings.

import { byId, dim, fill, folded, make } from "./dom.js";

/** @import { Finding, Findings, Layer, RigState } from "./types" */

const SEVERITIES = ["error", "warning", "note"];
const MOST_FINDINGS = 300;

/** @param {string} path @returns {string} */
const fileName = (path) => path.split(/[\\/]/).pop() ?? path;

/** @param {RigState | null} state */
export function showRigState(state) {
  const origin = state?.from
    ? `It followed ${state.from} at ${state.since.toFixed(2)} s`
    : "It plays";
  fill(
    byId("rig-state"),
    state && make("h2", {}, `State: ${state.name}`),
    state && dim(`${origin}, because ${state.reason}.`),
  );
}

/** @param {Layer[] | null} layers */
export function showLayers(layers) {
  const rows = (layers ?? []).map(({ name, time, weight, ease, share }) =>
    make(
      "div",
      {
        className: "row spread",
        title: `weight ${weight.toFixed(2)}, ease ${ease.toFixed(2)}; the bar is its largest share of a joint`,
      },
      make("span", {}, name),
      dim(time === null ? "" : `${time.toFixed(2)} s`),
      make("meter", { value: share }),
      `${Math.round(100 * share)}%`.padStart(4, "\u2007"),
    ),
  );
  fill(
    byId("layers"),
    layers && make("h2", {}, "Layers"),
    ...rows,
    layers?.length === 0 && dim("None is active."),
  );
}

/** @param {[name: string, problem: string][]} problems */
export function showMissing(problems) {
  const rows = problems.map(([name, problem]) =>
    make("p", { title: name }, fileName(name), make("span", { className: "count" }, problem)),
  );
  fill(byId("missing"), rows.length > 0 && folded("Missing textures", rows.length, rows));
}

/** @param {Finding} finding @returns {HTMLElement} */
function card({ path, line, rule, severity, message, help }) {
  const heading = make("div", { className: severity }, `${fileName(path)}:${line} · ${rule}`);
  return make(
    "div",
    { className: "card", title: path },
    heading,
    message,
    help !== null && dim(help),
  );
}

/** @param {Findings} findings */
export function showFindings({ Ok: findings, Err: error }) {
  const lists = [];
  for (const severity of SEVERITIES) {
    const found = findings?.filter((finding) => finding.severity === severity) ?? [];
    const rows = found.slice(0, MOST_FINDINGS).map(card);
    if (found.length > rows.length) rows.push(dim("`objanim check` lists the rest."));
    if (found.length > 0)
      lists.push(folded(`${severity[0].toUpperCase()}${severity.slice(1)}s`, found.length, rows));
  }
  fill(
    byId("findings"),
    make("h2", {}, "Check"),
    ...lists,
    error !== undefined && make("p", { className: "error" }, `The check could not run. ${error}`),
    findings?.length === 0 && dim("Nothing found."),
  );
}
