// Operating the trainer from its pilot's seat.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { test } from "node:test";

import { find, folder, square, type, until, untilText, untilValue, view } from "./browser.js";

const SCRIPT = "plugins/xlua/scripts/trainer/trainer.lua";
const COCKPIT = "objects/cockpit.obj";

// Points on the controls, from cockpit.obj.
const BATTERY = [-0.345, 0.184, -0.48];
const BEACON = [-0.26, 0.141, -0.452];
const FLAPS_LOWER_HALF = [0.32, 0.155, -0.494];
const LAMP_TEST = [0.335, 0.298, -0.482];
const CANOPY_LAMP = [0.37, 0.393, -0.492];
const KNOB = [-0.335, 0.355, -0.48];
const throttle = (ratio) => [0, 0.09 + 0.12 * ratio, -0.455];

const isWhite = (...color) => Math.min(...color) > 150;
const isRed = (red, green) => red > 85 && red > 3 * green;
const isGlowing = (red, green) => red > 240 && green < 140;
const isBlack = (...color) => Math.max(...color) < 24;

class Cockpit {
  static async open(context, prepare = () => {}) {
    const at = folder(context);
    fs.cpSync("objs/trainer", at(), { recursive: true });
    const cockpit = Object.assign(new Cockpit(), { at });
    prepare(cockpit);
    const { page } = await view(context, at("Trainer.acf"));
    await page.click("#pilot");
    Object.assign(cockpit, { page, box: await page.locator("#canvas").boundingBox() });
    await cockpit.until(BATTERY, isRed, ({ count }) => count > 10);
    await until(
      () => page.textContent("#activity"),
      (text) => text === "",
    );
    return cockpit;
  }

  /** The pilot's eye is at 0, 2.1 and 0.8 feet. It looks 10° down, and sees 65° from top to bottom. */
  pixel([x, y, z]) {
    const [up, ahead, tilt] = [y - 2.1 * 0.3048, 0.8 * 0.3048 - z, Math.PI / 18];
    const depth = ahead * Math.cos(tilt) - up * Math.sin(tilt);
    const scale = this.box.height / 2 / Math.tan((32.5 * Math.PI) / 180) / depth;
    const rise = up * Math.cos(tilt) + ahead * Math.sin(tilt);
    return [
      this.box.x + this.box.width / 2 + x * scale,
      this.box.y + this.box.height / 2 - rise * scale,
    ];
  }

  /** The pixels of a colour within `reach` of a point. */
  find(point, matches, reach = 4) {
    const [x, y] = this.pixel(point).map(Math.round);
    return find(this.page, matches, {
      x: x - reach,
      y: y - reach,
      width: 2 * reach,
      height: 2 * reach,
    });
  }

  until(point, matches, isWanted, reach) {
    return until(() => this.find(point, matches, reach), isWanted);
  }

  point(point) {
    return this.page.mouse.move(...this.pixel(point), { steps: 3 });
  }

  click(point) {
    return this.page.mouse.click(...this.pixel(point));
  }

  edit(name, from, to) {
    const text = fs.readFileSync(this.at(name), "utf8");
    assert.ok(text.includes(from), from);
    fs.writeFileSync(this.at(name), text.replace(from, to));
  }
}

const some = ({ count }) => count > 10;
const none = ({ count }) => count === 0;

test("a switch shows its tooltip and cursor, is thrown, and the trace gives the whole chain", async (context) => {
  const cockpit = await Cockpit.open(context);
  const { page } = cockpit;
  await cockpit.until(BEACON, isWhite, some);
  await cockpit.point(BEACON);
  await untilText(page, "#tip", /^Beacontrainer\/beacon_toggle/);
  assert.equal(await page.locator("#canvas").evaluate((canvas) => canvas.style.cursor), "grab");
  await cockpit.click(BEACON);
  await cockpit.until(BEACON, isWhite, none);
  await cockpit.until([-0.26, 0.184, -0.48], isWhite, some);
  await cockpit.until(BATTERY, isRed, some);
  const trace = await untilText(page, "#trace", /airframe.obj:\d+ changes its light level/);
  for (const link of [
    "Firestrainer/beacon_toggle",
    `Handled by${SCRIPT}:18create_command("trainer/beacon_toggle"`,
    `trainer/switches/beacon 0 → 1by ${SCRIPT}:19`,
    "turns 75°",
  ])
    assert.ok(trace.includes(link), trace);

  // The beacon now flashes by itself, which is no effect of the next control.
  await page.waitForTimeout(1200);
  await cockpit.click(FLAPS_LOWER_HALF);
  const next = await untilText(page, "#trace", /^Flaps.*flap1_deg\S* 0 → 15/);
  assert.ok(!next.includes("beacon") && !next.includes("time"), next);
});

test("a button acts for as long as it is held", async (context) => {
  const cockpit = await Cockpit.open(context);
  await cockpit.until(CANOPY_LAMP, isGlowing, none);
  await cockpit.point(LAMP_TEST);
  await cockpit.page.mouse.down();
  await cockpit.until(CANOPY_LAMP, isGlowing, some);
  await cockpit.page.waitForTimeout(500);
  assert.ok(some(await cockpit.find(CANOPY_LAMP, isGlowing)));
  await cockpit.page.mouse.up();
  await cockpit.until(CANOPY_LAMP, isGlowing, none);
});

test("a lever follows the pointer, and stops at its end", async (context) => {
  const cockpit = await Cockpit.open(context);
  const { page } = cockpit;
  const handleEnd = (ratio) => [0.022, ...throttle(ratio).slice(1)];
  await page.fill("#search", "throttle_ratio_all");
  await cockpit.point(throttle(0));
  await page.mouse.down();
  for (const [to, expected] of [
    [0.5, 0.5],
    [1.6, 1],
  ]) {
    await cockpit.point(throttle(to));
    await cockpit.until(handleEnd(expected), isBlack, some, 3);
    await until(
      () => page.getByLabel(/^Value of .*actuators.throttle/).inputValue(),
      (value) => Math.abs(value - expected) < 0.03,
    );
  }
  await page.mouse.up();
  await cockpit.until(handleEnd(0), isBlack, none, 3);
});

test("the wheel turns a knob, and zooms elsewhere", async (context) => {
  const cockpit = await Cockpit.open(context);
  const { page } = cockpit;
  await page.fill("#search", "switches/panel_light");
  const top = [KNOB[0], KNOB[1] + 0.018, KNOB[2]];
  await cockpit.until(top, isWhite, none, 3);
  await cockpit.point(KNOB);
  for (const notches of [1, 1, 1, 1, 1, -1]) await page.mouse.wheel(0, -100 * notches);
  await untilValue(page, "trainer/switches/panel_light", "0.5");
  await cockpit.until(top, isWhite, ({ count }) => count > 3, 3);
  await cockpit.point([0.25, 0.46, -0.5]);
  await page.mouse.wheel(0, -300);
  await cockpit.until(BATTERY, isRed, none);
});

test("a saved script starts again with the user's switches, and a saved object leaves it running", async (context) => {
  const cockpit = await Cockpit.open(context);
  const { page } = cockpit;
  await cockpit.click(BEACON);
  await cockpit.until(BEACON, isWhite, none);
  cockpit.edit(COCKPIT, "beacon_toggle Beacon", "beacon_toggle Strobe");
  await page.fill("#search", "strobe");
  await page.locator(".press").waitFor();
  assert.ok(none(await cockpit.find(BEACON, isWhite)));

  await cockpit.click(BATTERY);
  await cockpit.until(BATTERY, isRed, none);
  cockpit.edit(
    SCRIPT,
    "beacon_switch = 1 - beacon_switch",
    'canopy_lamp_forced = 1 print("<b>hello</b>")',
  );
  cockpit.edit(
    SCRIPT,
    "    panel_light =",
    "    canopy_lamp = canopy_lamp_forced or 0\n    panel_light =",
  );
  await until(async () => {
    await cockpit.click(BEACON);
    return cockpit.find(CANOPY_LAMP, isGlowing);
  }, some);
  assert.ok(some(await cockpit.find(BEACON, isWhite)) && none(await cockpit.find(BATTERY, isRed)));
  await untilText(page, "#printed", /trainer: <b>hello<\/b> +plugins.*trainer.lua:19/);
});

test("the trace says where a chain breaks, and a runaway script leaves the page alive", async (context) => {
  const cockpit = await Cockpit.open(context, (cockpit) => {
    cockpit.edit(SCRIPT, '"trainer/lamp_test"', '"trainer/lamps"');
    cockpit.edit(SCRIPT, "beacon_switch = 1 - beacon_switch", "while true do end");
  });
  const { page } = cockpit;
  await cockpit.click(LAMP_TEST);
  await untilText(
    page,
    "#trace",
    /breaks here: no script creates the command `trainer\/lamp_test`/,
  );
  await cockpit.click(BEACON);
  await untilText(page, "#activity", /waiting for a script/);
  await untilText(page, "#errors", /trainer.lua:19/);
  await untilText(page, "#trace", /breaks here: plugins.*trainer.lua:19/);
  await cockpit.click(BATTERY);
  await cockpit.until(BATTERY, isRed, none);
});

test("an invisible click spot takes a click, and a hidden one does not", async (context) => {
  // Two copies of the panel's own square, in front of everything.
  const cover = (z, lines) =>
    `ANIM_begin\nANIM_trans 0 0 ${z} 0 0 ${z}\n${lines}\nTRIS 0 6\nANIM_end\n`;
  const cockpit = await Cockpit.open(context, ({ at }) =>
    fs.appendFileSync(
      at(COCKPIT),
      `ATTR_draw_disable\n${cover(0.1, "ATTR_manip_command hand trainer/beacon_toggle Invisible")}` +
        cover(0.2, "ANIM_hide 0 1 none\nATTR_manip_command hand trainer/lamp_test Hidden"),
    ),
  );
  await cockpit.click([0, 0.3, -0.5]);
  await untilText(cockpit.page, "#trace", /^Invisible/);
  await cockpit.until(BEACON, isWhite, none);
});

test("a script's dataref can be watched and written, and its owner hears of it", async (context) => {
  const { page } = await Cockpit.open(context);
  await page.fill("#search", "canopy/open");
  await page.click(".pin");
  await page.fill("#search", "canopy/handle");
  await page.selectOption("#entry", "write");
  await type(page, "trainer/canopy/handle", "1");
  await untilValue(page, "trainer/canopy/open_ratio", "1");
  await type(page, "trainer/canopy/open_ratio", "0");
  await untilText(page, "#notice", /read-only/);
  await page.selectOption("#state", "flying");
  await untilText(page, "#printed", /started again/);
  await page.focus("#search");
  await untilValue(page, "trainer/canopy/open_ratio", "0");
  await type(page, "trainer/canopy/handle", "1.0");
  await untilText(page, "#printed", /The canopy is locked in flight/);
});

test("clicks are saved as a test that passes, and fails once the script is broken", async (context) => {
  const cockpit = await Cockpit.open(context);
  const { page } = cockpit;
  await cockpit.click(BEACON);
  await page.mouse.click(...cockpit.pixel(LAMP_TEST), { delay: 300 });
  await cockpit.point(throttle(0));
  await page.mouse.down();
  await cockpit.point(throttle(0.5));
  await page.mouse.up();
  await cockpit.point(KNOB);
  await page.mouse.wheel(0, -100);
  await untilText(page, "#steps ol", /^click Beaconclick Lamp testdrag Throttlewheel Panel light$/);
  await page.getByLabel("Name of the test").fill('the "lamps"');
  await page.getByText("Save as test").click();
  await untilText(page, "#notice", /added to .*Trainer.clicks.test.toml/);
  const run = () =>
    spawnSync(process.env.OBJANIM, ["test", cockpit.at("Trainer.clicks.test.toml")], {
      encoding: "utf8",
    });
  assert.match(run().stdout, /1 passed, 0 failed/);
  cockpit.edit(SCRIPT, "is_testing = phase < 2", "is_testing = false");
  assert.match(run().stdout, /trainer\/lights\/canopy = 1[^]*1 failed/);
});

test("a livery, a hidden object, another seat and the keys change the picture", async (context) => {
  const seat =
    "BEGIN_TELEPORT_HOTSPOT STANDING By the tail\nPRESET_XYZ 2 1 3.5\nPRESET_PSI -90\nEND_TELEPORT_HOTSPOT\n";
  const cockpit = await Cockpit.open(context, ({ at }) =>
    fs.writeFileSync(at("Trainer_vrconfig.txt"), seat),
  );
  const { page } = cockpit;
  await page.keyboard.press("d");
  await cockpit.until(BATTERY, isRed, none);
  await page.keyboard.press("a");
  await cockpit.until(BATTERY, isRed, some);
  await page.selectOption("#seat", { label: "By the tail" });
  const count = (matches, isWanted) =>
    until(async () => (await find(page, matches)).count, isWanted);
  const isYellow = (red, green, blue) => green > 80 && green > 0.7 * red && blue < 50;
  const isOrange = (red, green, blue) => red > 100 && green < 0.6 * red && blue < 40;
  await count(isOrange, (pixels) => pixels > 20_000);
  await page.selectOption("#livery", "Yellow");
  await count(isYellow, (pixels) => pixels > 20_000);
  await page.click("#objects summary");
  await page.getByLabel("Only cockpit.obj").click();
  await count(isYellow, (pixels) => pixels === 0);
});

test("the trace does not say that a switch works while its script fails, and its verdict is in sight", async (context) => {
  const cockpit = await Cockpit.open(context, (cockpit) =>
    cockpit.edit(SCRIPT, "function after_physics()", "function after_physics() missing.x = 1"),
  );
  await cockpit.click(BEACON);
  await untilText(
    cockpit.page,
    "#trace p",
    /^Parts moved, but its script has failed: .*trainer.lua/,
  );
  for (const selector of ["#trace p", "#steps form", "#console h2"]) {
    // The trace is rebuilt while it is watched, so an element is found and measured in one go.
    const { bottom, height } = await cockpit.page.evaluate(
      (selector) => document.querySelector(selector).getBoundingClientRect().toJSON(),
      selector,
    );
    assert.ok(height > 0 && bottom < 640, selector);
  }
});

test("a test is saved once, and only if it passes", async (context) => {
  const cockpit = await Cockpit.open(context, (cockpit) => {
    cockpit.edit(SCRIPT, "function after_physics()", "function after_physics() missing.x = 1");
    cockpit.edit(SCRIPT, "is_testing = phase < 2", "error('no lamp')");
    fs.writeFileSync(cockpit.at("Trainer.clicks.test.toml"), "");
  });
  const { page } = cockpit;
  const saved = () => fs.readFileSync(cockpit.at("Trainer.clicks.test.toml"), "utf8");
  await cockpit.click([BEACON[0] - 0.004, ...BEACON.slice(1)]);
  await page.getByText("Save as test").dblclick();
  await untilText(page, "#notice", /added to/);
  await cockpit.click(LAMP_TEST);
  await untilText(page, "#steps ol", /Lamp test/);
  await page.getByText("Save as test").click();
  await untilText(page, "#notice", /not saved.*no lamp/);
  assert.equal(saved().match(/\[\[test]]/g).length, 1);
  assert.ok(!saved().includes("by = -1"), saved());
  const run = spawnSync(process.env.OBJANIM, ["test", cockpit.at("Trainer.clicks.test.toml")]);
  assert.match(`${run.stdout}`, /1 passed, 0 failed/);
});

test("the header keeps its choices and its keys apart, and a reload keeps the seat", async (context) => {
  const cockpit = await Cockpit.open(context);
  const { page } = cockpit;
  const isPressed = (id) => page.getAttribute(id, "aria-pressed");
  await page.focus("#livery");
  await page.keyboard.press("y");
  await page.focus("#state");
  await page.keyboard.press("f");
  await untilText(page, "#printed", /started again/);
  assert.deepEqual(
    [await page.inputValue("#livery"), await isPressed("#pilot")],
    ["Yellow", "true"],
  );

  await page.click("#rewind");
  await page.keyboard.press(" ");
  await until(
    () => isPressed("#play"),
    (pressed) => pressed === "false",
  );
  await page.click("#objects summary");
  await page.getByLabel("airframe.obj", { exact: true }).uncheck();
  await page.reload();
  await untilText(page, "#objects summary", /1 of 2/);
  assert.deepEqual([await isPressed("#pilot"), await isPressed("#operate")], ["true", "true"]);
});

test("the systems show a cold start, and a failure is set and repaired", async (context) => {
  const cockpit = await Cockpit.open(context);
  const { page } = cockpit;
  await page.selectOption("#state", "cold");
  await untilText(page, "#gauges", /^Bus 10.0 VTank 154 kgEngine 1off, 0%$/);
  await page.selectOption("#state", "flying");
  await untilText(page, "#gauges", /^Bus 128.0 V.*running, 85%$/);
  await page.selectOption("#failures select", "sim/operation/failures/rel_genera0");
  await untilText(page, "#gauges", /^Bus 124.0 V/);
  await page.click("#failures button");
  await untilText(page, "#gauges", /^Bus 128.0 V/);
  assert.equal(await page.locator("#failures button").count(), 0);
});

test("a click on the radio reaches the panel, and its display changes, also when shown flat", async (context) => {
  const cockpit = await Cockpit.open(context);
  const { page } = cockpit;
  // The radio is 0.82 m wide, and has 1,024 pixels across that.
  const onRadio = (x) => [-0.41 + (0.82 * x) / 1024, 0.0175, -0.5];
  const isAmber = (red, green, blue) => red > 110 && green > 50 && blue < 50;
  const digits = () => cockpit.find(onRadio(202), isAmber, 12);
  const before = await until(digits, some);
  await cockpit.click(onRadio(344));
  await untilText(page, "#trace", /Swap frequencies.*It works.*Redrawspanel/);
  await until(digits, ({ count }) => count > 10 && count !== before.count);

  await page.getByRole("button", { name: "Panel", exact: true }).click();
  const flat = page.locator(".display canvas");
  const { width, height } = await flat.boundingBox();
  const pixels = () => flat.evaluate((canvas) => canvas.toDataURL());
  const tuned = await pixels();
  await flat.click({ position: { x: (750 * width) / 1024, y: height - (32 * height) / 1024 } });
  await untilText(page, "#trace", /MHz up.*119\.000/);
  await until(pixels, (now) => now !== tuned);

  await page.getByLabel("Close Panel").click();
  await cockpit.click(BATTERY);
  await until(digits, none);
  await page.getByRole("button", { name: "Save as test" }).click();
  await untilText(page, "#notice", /The test was added/);
  const saved = fs.readFileSync(cockpit.at("Trainer.clicks.test.toml"), "utf8");
  assert.match(saved, /click_panel = \[34\d, \d+\][^]*shows = "119.000"/);
});

test("a script's window opens, takes a click and sends only what changed", async (context) => {
  const at = folder(context, {
    "P.acf":
      "I\n1200 Version\nACF\nP acf/_name P\nPANEL_3D_BEGIN\ng1000_PFD Screen\n  POS 1 1\nPANEL_3D_END\n",
    "P_cockpit.obj": square("TRIS 0 6"),
    "plugins/sasl/data/modules/main.lua":
      "contextWindow { name = 'Fuel', position = { 9, 9, 400, 300 }, components = { lamp { position = { 0, 0, 40, 40 } } } }",
    "plugins/sasl/data/modules/lamp.lua": `local red = 0
      function onMouseDown() red = 1 return true end
      function draw() drawRectangle(0, 0, 40, 40, red, 1 - red, 0, 1) end`,
  });
  const { page, patches } = await view(context, at("P.acf"));
  await untilText(page, "#undrawn", /Only X-Plane can draw `g1000_PFD`/);
  await page.getByRole("button", { name: "Fuel", exact: true }).click();
  const canvas = page.getByLabel("Fuel", { exact: true }).locator("canvas");
  const corner = () =>
    canvas.evaluate((canvas) => canvas.getContext("2d").getImageData(5, 295, 1, 1).data.join());
  await until(corner, (colour) => colour === "0,255,0,255");
  patches.length = 0;
  await canvas.click({ position: { x: 10, y: (await canvas.boundingBox()).height - 10 } });
  await until(corner, (colour) => colour === "255,0,0,255");
  assert.deepEqual(
    patches.map(({ rectangle }) => rectangle),
    [[0, 236, 64, 64]],
  );
  await page.getByLabel("Close Fuel").click();
  await canvas.waitFor({ state: "hidden" });
});
