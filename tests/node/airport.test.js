// Looking at an airport in the viewer.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { find, folder, type, until, untilText, view } from "./browser.js";

const isRed = (red, green, blue) => red > 40 && green + blue < 10;

test("a marshaller at a stand tells its state, and why it is in that", async (context) => {
  const { page } = await view(context, "objs/airfield", "--park", "Gate 1=objs/marshaller.toml");
  await untilText(page, "#rig-state", /State: stand.*first state/);
  await type(page, "marshaller/signal", "1");
  await untilText(page, "#rig-state", /State: walk.*followed stand.*because it walks/);
});

test("a jetway docks at the chosen stand, and a click tells its file, its cost and its values", async (context) => {
  const at = folder(context);
  fs.cpSync("objs/airfield", at("airfield"), { recursive: true });
  // The outer tunnel alone is red.
  const jetway = at("airfield/objects/jetway.obj");
  const painted = "ATTR_diffuse_rgb 1 0 0\nTRIS 204 36\nATTR_reset";
  fs.writeFileSync(jetway, fs.readFileSync(jetway, "utf8").replace("TRIS 204 36", painted));
  const { page } = await view(
    context,
    at("airfield"),
    "--park",
    "Gate 2=objs/commuter/Commuter.acf",
  );
  await page.selectOption("#seat", { label: "Gate 2" });
  const tunnel = () => find(page, isRed);
  const start = await until(tunnel, ({ count }) => count > 500);
  const { x, y } = await until(tunnel, ({ x }) => x > start.x + 30);
  await page.mouse.click(x, y);
  await untilText(page, "#placement", /Placement 2 of 2.*336 vertices.*sam\/jetway\/canopy1$/);
  assert.match(await page.innerText("#placement"), /sam\/jetway\/rotate1\s+-39\./);
});
