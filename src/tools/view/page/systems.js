// The aircraft's buses, tanks and engines, and its failures to set and repair.

import { byId, fill, make } from "./dom.js";

/** @import { Failure, Gauge, Order } from "./types" */

/** What a failure's dataref holds once it has happened. */
const FAILED = 6;

/** @param {Gauge[]} gauges */
export function showGauges(gauges) {
  byId("systems").hidden = gauges.length === 0;
  const cells = gauges.flatMap(({ name, reading, level }) => [
    make("span", {}, name),
    make("meter", { value: level, ariaLabel: name }),
    make("span", {}, reading),
  ]);
  fill(byId("gauges"), ...cells);
}

/** @param {Failure[]} failures @param {(order: Order) => void} order */
export function showFailures(failures, order) {
  const sorted = [...failures].sort((a, b) => a.label.localeCompare(b.label));
  const list = make(
    "select",
    { ariaLabel: "Set a failure" },
    make("option", { value: "" }, "Set a failure…"),
    ...sorted
      .filter((failure) => !failure.has_failed)
      .map(({ name, label }) => make("option", { value: name, title: name }, label)),
  );
  list.onchange = () => order({ fail: [list.value, FAILED] });
  const rows = sorted
    .filter((failure) => failure.has_failed)
    .map(({ name, label }) => {
      const repair = make("button", { ariaLabel: `Repair ${label}` }, "Repair");
      repair.onclick = () => order({ fail: [name, 0] });
      return make("div", { className: "row spread", title: name }, make("span", {}, label), repair);
    });
  fill(byId("failures"), list, ...rows);
}
