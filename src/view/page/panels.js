// The lists beside the picture: layers, missing textures and findings.

import { byId, dim, fill, make } from "./dom.js";

/** @import { Finding, Layer } from "./types" */

const SEVERITIES = ["error", "warning", "note"];
const MOST_FINDINGS = 300;

/** @param {string} path @returns {string} */
const fileName = (path) => path.split(/[\\/]/).pop() ?? path;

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

/**
 * @param {string} title
 * @param {number} count
 * @param {HTMLElement[]} rows
 * @returns {HTMLElement} A list that starts closed if it is long.
 */
function folded(title, count, rows) {
  const summary = make(
    "summary",
    {},
    make("strong", {}, title),
    make("span", { className: "count" }, `${count}`),
  );
  return make(
    "details",
    { open: count <= 8 },
    summary,
    ...rows,
    count > rows.length && dim("`objanim check` lists the rest."),
  );
}

/** @param {[name: string, problem: string][]} problems */
export function showMissing(problems) {
  const rows = problems.map(([name, problem]) =>
    make("p", { title: name }, fileName(name), make("span", { className: "count" }, problem)),
  );
  fill(byId("missing"), rows.length > 0 && folded("Missing textures", rows.length, rows));
}

/** @param {Finding[]} findings */
export function showFindings(findings) {
  const lists = SEVERITIES.map((severity) => {
    const found = findings.filter((it) => it.severity === severity);
    const rows = found
      .slice(0, MOST_FINDINGS)
      .map(({ path, line, rule, message, help }) =>
        make(
          "div",
          { className: "card", title: path },
          make("div", { className: severity }, `${fileName(path)}:${line} · ${rule}`),
          message,
          help !== null && dim(help),
        ),
      );
    return (
      rows.length > 0 &&
      folded(`${severity[0].toUpperCase()}${severity.slice(1)}s`, found.length, rows)
    );
  });
  fill(
    byId("findings"),
    make("h2", {}, "Check"),
    ...lists,
    findings.length === 0 && dim("Nothing found."),
  );
}
