// Looking at objects in the viewer.

import assert from "node:assert/strict";
import http from "node:http";
import { test } from "node:test";

import {
  find,
  folder,
  pixel,
  square,
  type,
  until,
  untilColor,
  untilText,
  untilValue,
  view,
} from "./browser.js";

const MARKUP = "<img src=x onerror=\"document.title='broken'\"><b>Door</b>";
const DOOR = square(
  `ATTR_diffuse_rgb 1 0 0; ANIM_begin; ANIM_trans 0 0 0 0 1 0 0 2 acme/door; ANIM_hide 1 1 CMND=acme/vanish; ATTR_manip_toggle hand 1 0 acme/door ${MARKUP}; TRIS 0 6; ANIM_end`,
  "TEXTURE lost.png",
);
const isRed = (red, green, blue) => red > 60 && green + blue < 10;
const isShown = (pixels) => pixels > 20_000;

const viewObject = (context, object, files) =>
  view(context, folder(context, { "door.obj": object, ...files })("door.obj"));

test("a slider, a typed value and a command change the picture, and only changes are sent", async (context) => {
  const { page, sizes } = await viewObject(context, DOOR);
  const whole = await untilColor(page, 0, isShown);
  const rest = await find(page, isRed);
  await page.getByText("lost.png").first().waitFor();
  await page.locator("#findings").getByText("missing-file").waitFor();
  sizes.length = 0;
  await page.getByLabel("acme/door", { exact: true }).fill("1");
  await until(
    () => find(page, isRed),
    ({ y }) => y < rest.y - 40,
  );
  assert.deepEqual(sizes.filter(Boolean), [23 * 4]);
  await type(page, "acme/door", "-40");
  await untilColor(page, 0, (pixels) => pixels === 0);
  await page.click("#reset");
  await untilColor(page, 0, (pixels) => pixels === whole);
  await page.hover(".press");
  await page.mouse.down();
  await untilColor(page, 0, (pixels) => pixels === 0);
  await page.mouse.up();
  await untilColor(page, 0, (pixels) => pixels === whole);
});

test("a command is let go when the focus or the page goes", async (context) => {
  const { page } = await viewObject(context, DOOR);
  await page.focus(".press");
  await page.keyboard.down("Enter");
  await untilColor(page, 0, (pixels) => pixels === 0);
  await page.keyboard.press("Tab");
  await untilColor(page, 0, isShown);
  await page.keyboard.up("Enter");
  await page.hover(".press");
  await page.mouse.down();
  await untilColor(page, 0, (pixels) => pixels === 0);
  await page.reload();
  await untilColor(page, 0, isShown);
});

test("a decimal comma and a tiny number are read as typed, and an ambiguous one is refused", async (context) => {
  const { page } = await viewObject(context, DOOR);
  for (const [typed, shown] of [
    ["0,5", "0.5"],
    ["0.00001", "0.00001"],
    ["1,000", "0.00001"],
  ]) {
    await type(page, "acme/door", typed);
    await page.focus("#search");
    await untilValue(page, "acme/door", shown);
  }
});

test("a click shows the chain, the lines and what hides a part, and markup stays text", async (context) => {
  const { page } = await viewObject(context, DOOR);
  await untilColor(page, 0, isShown);
  await page.click("#canvas");
  await page.locator("#part svg").waitFor();
  const text = await page.innerText("#part");
  for (const part of [
    "door.obj:21",
    "ANIM_trans 0 0 0 0 1 0 0 2 acme/door",
    "translate at 0: 0, 0, 0 m",
    MARKUP,
  ])
    assert.ok(text.includes(part), text);
  await page.click("#manipulators");
  await page.hover("#canvas");
  await untilText(page, "#tip", /^<img.*<\/b>acme\/doortoggle/);
  await page.keyboard.press("i");
  await page.click("#canvas");
  await untilText(page, "#trace", /^<img.*0 → 1.*moves 500 mm/);
  assert.deepEqual(
    [await page.locator("img, b").count(), await page.title()],
    [0, "door.obj · objanim"],
  );
  await page.keyboard.press("i");
  await page.click("#canvas", { position: { x: 280, y: 250 } });
  await page.hover(".press");
  await page.mouse.down();
  await page.getByText("Hidden by line 19").waitFor();
});

test("the first view faces the moving part, and holds all of its travel", async (context) => {
  // A grey wall that faces the usual view, with the part on its other side.
  const wall = "ANIM_begin; ANIM_trans 0 0 -0.2 0 0 -0.2; TRIS 0 6; ANIM_end";
  const part =
    "ATTR_diffuse_rgb 1 0 0; ANIM_begin; ANIM_rotate 0 1 0 180 180; ANIM_trans 0 0 0 0 -3 0 0 1 acme/drop; TRIS 0 6; ANIM_end";
  const { page } = await viewObject(context, square(`${wall}; ${part}`));
  const rest = await untilColor(page, 0, (pixels) => pixels > 10_000);
  const high = await find(page, isRed);
  await type(page, "acme/drop", "1");
  const low = await until(
    () => find(page, isRed),
    ({ y }) => y > high.y + 200,
  );
  assert.ok(low.count > 0.7 * rest, `${low.count} of ${rest}`);
});

test("hidden parts show as ghosts on a blank stage, can each be picked, and have a slider that shows them", async (context) => {
  const hidden = (name) => `ANIM_begin; ANIM_hide 0 0.001 ${name}; TRIS 0 6; ANIM_end`;
  const { page } = await viewObject(
    context,
    square(`ATTR_diffuse_rgb 1 0 0; ${hidden("a/first")}; ${hidden("a/second")}`),
  );
  assert.equal(await page.getAttribute("#ghosts", "aria-pressed"), "true");
  for (const name of [/a\/second/, /a\/first/, /a\/second/]) {
    await page.click("#canvas", { delay: 400 });
    await untilText(page, "#part", name);
  }
  await page.keyboard.press("Escape");
  await page.click("#ghosts");
  await page.getByLabel("a/first", { exact: true }).press("End");
  await untilColor(page, 0, isShown);
});

test("search finds a tooltip, and a name that only manipulators use lights them and spans them all", async (context) => {
  const lever = (to, tooltip) => `ATTR_manip_toggle hand ${to} 0 a/lever ${tooltip}; TRIS 0 6`;
  const { page } = await viewObject(
    context,
    square(`ATTR_diffuse_rgb 1 0 0; ${lever(-1, "Raise")}; ${lever(1, "Lower the gear")}`),
  );
  await untilColor(page, 0, isShown);
  await page.fill("#search", "lower");
  const slider = page.getByLabel("a/lever", { exact: true });
  assert.deepEqual(
    [await slider.getAttribute("min"), await slider.getAttribute("max")],
    ["-1", "1"],
  );
  await page.getByRole("button", { name: "lever" }).click();
  await untilColor(page, 0, (pixels) => pixels === 0);
});

test("zoom keeps the point under the pointer, and passes through the surface", async (context) => {
  const { page } = await viewObject(
    context,
    square("ATTR_diffuse_rgb 1 0 0; ATTR_no_cull; TRIS 0 6"),
  );
  const whole = await untilColor(page, 0, isShown);
  const { x, y } = await find(page, isRed);
  await page.mouse.move(x + 80, y);
  await page.mouse.wheel(0, 400);
  const far = await until(
    () => find(page, isRed),
    ({ count }) => count < whole / 2,
  );
  assert.ok(far.x > x + 25 && far.x < x + 80, `${far.x - x}`);
  for (let notch = 0; notch < 30; notch++) await page.mouse.wheel(0, -400);
  await untilColor(page, 0, (pixels) => pixels === 0);
});

test("a normal map tilts the light, and gloss adds a reflection", async (context) => {
  const brightness = async (header, map) => {
    const { page } = await viewObject(context, square("ATTR_diffuse_rgb 1 0 0; TRIS 0 6", header), {
      "n.bmp": map,
    });
    return (matches) => until(async () => (await find(page, matches)).count, isShown);
  };
  // The lamp is above, and the square's own light is 0.42 + 0.14 |z| + 0.46 (n · lamp) at most.
  await (
    await brightness("TEXTURE_NORMAL n.bmp", pixel(128, 240, 0))
  )((red, green) => red > 130 && green < 3);
  await (
    await brightness("TEXTURE_NORMAL n.bmp", pixel(128, 0, 0))
  )((red, green) => red < 85 && green < 3);
  await (
    await brightness("GLOBAL_specular 1 ", pixel(0, 0, 0))
  )((red, green) => red > 60 && green >= 3 && green < 40);
});

test("beside an editor, the picture and the sliders keep a usable size", async (context) => {
  const { page } = await viewObject(context, DOOR);
  await page.setViewportSize({ width: 640, height: 720 });
  const canvas = await page.locator("#canvas").boundingBox();
  const slider = await page.getByLabel("acme/door", { exact: true }).boundingBox();
  assert.ok(
    canvas.width === 640 && canvas.height > 350 && slider.width > 120,
    JSON.stringify([canvas, slider]),
  );
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 640);
});

test("a model's clips can be picked, and what a rig publishes has no slider", async (context) => {
  const model = await view(context, "objs/crew.glb");
  await model.page.selectOption("#clip", "Run");
  await untilText(model.page, "#layers", /Run/);
  const { page } = await view(context, "objs/crew_scarf.toml");
  const output = page.locator(".control:has(input[readonly])").first();
  await output.waitFor();
  assert.equal(await output.locator("[type=range]").count(), 0);
});

test("a character plays, and shows its layers' shares", async (context) => {
  const { page } = await view(context, "objs/crew_walk.toml");
  await page.getByLabel("crew/speed", { exact: true }).fill("2.25");
  await page
    .locator("#layers")
    .getByText(/Run.*50%/)
    .waitFor();
  const first = await page.locator("#canvas").screenshot();
  await page.waitForTimeout(200);
  assert.notDeepEqual(await page.locator("#canvas").screenshot(), first);
});

test("a wrong token, host or origin gets nothing, and no other file is served", async (context) => {
  const { page, url } = await view(context, "objs/windmill.obj");
  const { origin, port, pathname } = new URL(url);
  const status = (path, headers = {}) =>
    new Promise((resolve) => {
      const answer = (response) => resolve(response.destroy().statusCode);
      http
        .get({ host: "127.0.0.1", port, path, headers, agent: false }, answer)
        .on("upgrade", answer);
    });
  const upgrade = {
    Connection: "Upgrade",
    Upgrade: "websocket",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
  };
  for (const [path, headers, expected] of [
    [pathname, {}, 200],
    [`${pathname}socket`, { ...upgrade, Origin: origin }, 101],
    ["/", {}, 403],
    [`${pathname.slice(0, -2)}/`, {}, 403],
    [pathname, { Host: `other.test:${port}` }, 403],
    [`${pathname}socket`, { ...upgrade, Origin: "http://other.test" }, 403],
    [`${pathname}socket`, upgrade, 403],
    [`${pathname}../windmill.obj`, {}, 404],
    [`${pathname}texture/9`, {}, 404],
  ])
    assert.equal(await status(path, headers), expected, `${path} ${JSON.stringify(headers)}`);
  assert.equal((await page.goto(`${origin}/${"0".repeat(32)}/`)).status(), 403);
  assert.equal(await page.locator("#canvas").count(), 0);
});

test("a DDS with all its levels goes to the card compressed, and any other as a PNG", async (context) => {
  const green = (levels) => {
    const header = new Uint32Array(32);
    header.set([0x20534444, 124, 0x21007, 4, 4, 0, 0, levels]);
    header.set([32, 4, 0x31545844], 19);
    const blocks = Array.from({ length: levels }, () => Uint32Array.of(0x7e0, 0));
    return Buffer.concat([header, ...blocks].map((words) => Buffer.from(words.buffer)));
  };
  for (const [levels, type] of [
    [3, "image/vnd-ms.dds"],
    [1, "image/png"],
  ]) {
    const { page, url } = await viewObject(context, square("TRIS 0 6", "TEXTURE skin.dds"), {
      "skin.dds": green(levels),
    });
    await untilColor(page, 1, isShown);
    const asked = await page.evaluate(() => performance.getEntries().map(({ name }) => name));
    assert.ok(asked.includes(`${url}compressed/0`));
    assert.equal((await fetch(`${url}compressed/0`)).headers.get("Content-Type"), type);
  }
});
