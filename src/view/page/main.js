// Joins the page's parts to each other and to the server.

import { Controls } from "./controls.js";
import { byId, fill, make, short } from "./dom.js";
import { Inspector, describeManipulator } from "./inspector.js";
import { Link } from "./link.js";
import { showFindings, showLayers, showMissing } from "./panels.js";
import { Stage } from "./stage.js";

/** @import { Answer, Catalog, Status } from "./types" */

/** @param {string | null} text @param {boolean} canAccept */
function showTrouble(text, canAccept = false) {
  byId("trouble").hidden = text === null;
  byId("trouble").children[0].textContent = text;
  byId("accept").hidden = !canAccept;
}

addEventListener("error", ({ message }) => showTrouble(message));

const canvas = /** @type {HTMLCanvasElement} */ (byId("canvas"));
const lod = /** @type {HTMLSelectElement} */ (byId("lod"));
/** @type {Stage} */
const stage = new Stage(canvas, () => showMissing(stage.textures.problems()));
const link = new Link(hear, () => showTrouble("The viewer has stopped. Run `objanim view` again."));
const controls = new Controls((order) => link.order(order));
const inspector = new Inspector((dataref) => controls.reveal(dataref));
/** @type {Status | undefined} */
let status;
let isFramed = false;

/** @param {Answer} answer @param {ArrayBuffer} words @returns {boolean} Whether things move. */
function hear(answer, words) {
  stage.hear(answer, words);
  controls.hear(answer);
  if (answer.catalog) showCatalog(answer.catalog);
  if (answer.findings) showFindings(answer.findings);
  if (answer.layers !== undefined) showLayers(answer.layers);
  if (answer.part !== undefined) inspector.show((stage.part = answer.part));
  if (answer.traced) stage.traced = new Set(answer.traced);
  if (answer.bounds) {
    stage.camera.frame(answer.bounds, stage.aspect());
    isFramed = true;
  }
  if (answer.part !== undefined || answer.traced || answer.bounds) stage.redraw();
  if (answer.status) {
    status = answer.status;
    byId("play").ariaPressed = `${status.is_playing}`;
    byId("time").textContent = `${status.time.toFixed(1)} s`;
    showTrouble(
      status.trouble && `This is the last good picture. ${status.trouble}`,
      status.can_accept,
    );
  }
  return Boolean(status?.is_playing || status?.sweep);
}

/** @param {Catalog} catalog */
function showCatalog({ title, batches, nearest, front }) {
  byId("title").textContent = title;
  document.title = `${title} · objanim`;
  const edges = [...new Set(batches.flatMap((it) => it.lod))].sort((a, b) => a - b);
  const options = edges.slice(0, -1).map((near, index) => {
    const far = edges[index + 1];
    return make(
      "option",
      { value: `${near}` },
      far < 1e30 ? `${short(near)} to ${short(far)} m` : `from ${short(near)} m`,
    );
  });
  fill(lod, ...options);
  lod.hidden = options.length < 2;
  if (!edges.slice(0, -1).includes(stage.distance)) stage.distance = nearest;
  lod.value = `${stage.distance}`;
  if (isFramed) return;
  stage.camera.bearing = ((front - 45) * Math.PI) / 180;
  frame();
}

function frame() {
  link.order({ measure: [stage.part ? [stage.part.batch] : [...stage.traced], stage.distance] });
}

byId("frame").onclick = frame;
byId("play").onclick = () => link.order({ play: !status?.is_playing });
byId("rewind").onclick = () => link.order("rewind");
byId("accept").onclick = () => link.order("accept");
lod.onchange = () => {
  stage.distance = Number(lod.value);
  stage.redraw();
};
for (const name of /** @type {const} */ (["night", "lights", "manipulators", "ghosts"])) {
  byId(name).onclick = () => {
    byId(name).ariaPressed = `${(stage.shows[name] = !stage.shows[name])}`;
    stage.redraw();
  };
}

stage.camera.attach(
  canvas,
  () => stage.redraw(),
  (event) => link.order({ select: stage.pick(event)?.index ?? null }),
);
canvas.addEventListener("dblclick", (event) =>
  link.order({ measure: [[stage.pick(event)?.index ?? []].flat(), stage.distance] }),
);
canvas.onmouseleave = () => (byId("tip").hidden = true);
canvas.addEventListener("mousemove", (event) => {
  const [tip, manipulator] = [
    byId("tip"),
    stage.shows.manipulators && event.buttons === 0 && stage.pick(event)?.manipulator,
  ];
  tip.hidden = !manipulator;
  if (!manipulator) return;
  fill(tip, ...describeManipulator(manipulator));
  tip.style.left = `${Math.max(0, Math.min(event.offsetX + 14, canvas.clientWidth - tip.offsetWidth))}px`;
  tip.style.top = `${Math.min(event.offsetY + 18, canvas.clientHeight - tip.offsetHeight)}px`;
});

addEventListener("keydown", ({ key, target, ctrlKey, metaKey }) => {
  if (ctrlKey || metaKey || (target instanceof HTMLInputElement && target.type !== "range")) return;
  if (key === "f") frame();
  if (key === " " && target === document.body) byId("play").click();
  if (key === "Escape") {
    link.order({ select: null });
    controls.trace(null);
  }
});
