// Joins the page's parts to each other and to the server.

import { showPrinted, showReports } from "./console.js";
import { Datarefs } from "./datarefs.js";
import { Displays, decodePatches } from "./displays.js";
import { byId } from "./dom.js";
import { Inspector } from "./inspector.js";
import { Link } from "./link.js";
import { Objects } from "./objects.js";
import { showFindings, showLayers, showMissing, showRigState } from "./panels.js";
import { Pointer } from "./pointer.js";
import { Stage } from "./stage.js";
import { showFailures, showGauges } from "./systems.js";
import { Toolbar } from "./toolbar.js";
import { Trace } from "./trace.js";

/** @import { Answer, DisplayInfo, Order, Status } from "./types" */

/** @param {string | null} text @param {boolean} canAccept */
function showTrouble(text, canAccept = false) {
  byId("trouble").hidden = text === null;
  byId("trouble").children[0].textContent = text;
  byId("accept").hidden = !canAccept;
}

addEventListener("error", ({ message }) => showTrouble(message));
addEventListener("unhandledrejection", ({ reason }) => showTrouble(String(reason)));

/** @type {Stage} */
const stage = new Stage(/** @type {HTMLCanvasElement} */ (byId("canvas")), () =>
  showMissing(stage.textures.problems()),
);
// Each run has a token of its own, which a page left from an earlier run on this port learns here.
const tabs = new BroadcastChannel("objanim");
tabs.postMessage(location.pathname);
const link = new Link(hear, () => {
  showTrouble(
    "The viewer has stopped. Run `objanim view` again, and open the address that it prints.",
  );
  tabs.onmessage = ({ data }) => void (/^\/[0-9a-f]{32}\/$/.test(data) && location.replace(data));
});
const order = (/** @type {Order} */ order) => link.order(order);
const pointer = new Pointer(stage, order);
const toolbar = new Toolbar(stage, pointer, order);
const datarefs = new Datarefs(order);
const displays = new Displays(order);
const objects = new Objects(() => stage.redraw());
const inspector = new Inspector((dataref) => datarefs.reveal(dataref));
const trace = new Trace(order, (dataref) => datarefs.reveal(dataref));
stage.isObjectShown = (object) => objects.isShown(object, stage.camera.seat !== null);
stage.yieldsTime = () => displays.isAnyOpen;
/** @type {Status | undefined} */
let status;
/** @type {DisplayInfo[]} */
let displayInfos = [];
let wantsGlow = false;

/** @param {Answer} answer @param {ArrayBuffer} bytes */
async function showDisplays(answer, bytes) {
  const pictures = await decodePatches(answer.patches.length, bytes);
  if (answer.manifest) displays.showUndrawn(answer.manifest.undrawn);
  if (answer.displays) displays.list((displayInfos = answer.displays));
  for (const [index, patch] of answer.patches.entries()) {
    if (displays.paint(patch, pictures[index]))
      stage.paintPanel(patch, pictures[index], displayInfos[patch.display].sent_size);
    pictures[index].close();
  }
  if (answer.has_missed) pointer.miss();
  if (wantsGlow !== stage.showsPanelGlow()) order({ glow: (wantsGlow = !wantsGlow) });
}

/** @param {Answer} answer @param {ArrayBuffer} bytes @returns {Promise<boolean>} Whether things move. */
async function hear(answer, bytes) {
  stage.hear(answer, bytes);
  datarefs.hear(answer);
  if (answer.manifest) {
    objects.list(answer.manifest.objects);
    pointer.hand.manipulators = answer.manifest.manipulators;
    trace.hasScripts = answer.manifest.has_scripts;
    toolbar.showManifest(answer.manifest);
  }
  if (answer.findings) showFindings(answer.findings);
  if (answer.layers !== undefined) showLayers(answer.layers);
  if (answer.rig_state !== undefined) showRigState(answer.rig_state);
  if (answer.gauges) showGauges(answer.gauges);
  if (answer.failures) showFailures(answer.failures, order);
  if (answer.explanation !== undefined) trace.show(answer.explanation);
  if (answer.steps) trace.showSteps(answer.steps);
  if (answer.reports) showReports(answer.reports);
  showPrinted(answer.printed);
  if (answer.part !== undefined) inspector.show((stage.part = answer.part));
  if (answer.highlighted) stage.highlighted = new Set(answer.highlighted);
  if (answer.part !== undefined || answer.highlighted) stage.redraw();
  if (answer.bounds) toolbar.showBounds(answer.bounds);
  status = answer.status ?? status;
  if (status && (answer.status || answer.manifest)) {
    toolbar.showStatus(status);
    if (byId("notice").textContent !== (status.notice ?? ""))
      byId("notice").textContent = status.notice;
    showTrouble(
      status.trouble && `This is the last good picture. ${status.trouble}`,
      status.can_accept,
    );
  }
  await showDisplays(answer, bytes);
  return Boolean(status?.is_playing || status?.sweep);
}

function showActivity() {
  const { loading } = stage.textures;
  const activities = [
    link.isStalled() && (trace.hasScripts ? "waiting for a script" : "waiting for objanim"),
    loading > 0 && `loading ${loading} texture${loading > 1 ? "s" : ""}`,
    ...(status?.links ?? []),
  ];
  const text = activities.filter(Boolean).join(" · ");
  if (byId("activity").textContent !== text) byId("activity").textContent = text;
}

setInterval(showActivity, 150);
byId("accept").onclick = () => order("accept");
addEventListener("keydown", ({ key }) => {
  if (key !== "Escape") return;
  order({ select: null });
  datarefs.highlight(null);
});
