// The viewer in real headless Chromium. OBJANIM and CHROMIUM name the two programs.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { after, before, test } from "node:test";

import { chromium } from "playwright-core";

const MARKUP = "<img src=x onerror=\"document.title='broken'\"><b>Door</b>";
/** A red square that faces -Z and slides along X. */
const door = (color = "1 0 0") => `I
800
OBJ
TEXTURE lost.png
POINT_COUNTS 4 0 0 6
VT -1 -1 0 0 0 -1 0 0
VT 1 -1 0 0 0 -1 1 0
VT 1 1 0 0 0 -1 1 1
VT -1 1 0 0 0 -1 0 1
${[0, 1, 2, 0, 2, 3].map((index) => `IDX ${index}`).join("\n")}
ATTR_diffuse_rgb ${color}
ANIM_begin
ANIM_trans 0 0 0 3 0 0 0 2 acme/door
ANIM_hide 1 1 CMND=acme/vanish
ATTR_manip_toggle hand 1 0 acme/door ${MARKUP}
TRIS 0 6
ANIM_end
`;

let browser;
before(async () => {
  const args = [
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
  ];
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
});
after(() => browser.close());

async function view(context, file) {
  if (!file) {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), "objanim-"));
    context.after(() => fs.rmSync(folder, { recursive: true }));
    fs.writeFileSync((file = path.join(folder, "door.obj")), door());
  }
  const server = spawn(process.env.OBJANIM, ["view", file, "--no-open"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  context.after(() => server.kill());
  const url = String((await once(server.stdout, "data"))[0]).trim();
  const page = await browser.newPage({ viewport: { width: 1200, height: 600 } });
  const [errors, sizes] = [[], []];
  page.on("pageerror", (error) => errors.push(error));
  page.on("websocket", (socket) =>
    socket.on(
      "framereceived",
      ({ payload }) => typeof payload === "string" || sizes.push(payload.length),
    ),
  );
  context.after(() => page.close().then(() => assert.deepEqual(errors, [])));
  await page.goto(url);
  return { page, url, file, sizes };
}

/** How many pixels of the picture are of a pure colour: 0 red, 1 green or 2 blue. */
async function count(page, channel) {
  const png = await page.locator("canvas").screenshot();
  return page.evaluate(
    async ([bytes, channel]) => {
      const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
      context.drawImage(image, 0, 0);
      const { data } = context.getImageData(0, 0, image.width, image.height);
      let count = 0;
      for (let at = 0; at < data.length; at += 4)
        count +=
          data[at + channel] > 60 &&
          data[at] + data[at + 1] + data[at + 2] < data[at + channel] + 10;
      return count;
    },
    [[...png], channel],
  );
}

/** Waits until the number of pixels of a colour is as wanted, and returns it. */
async function until(page, channel, isWanted) {
  for (let tries = 0; ; tries++) {
    const found = await count(page, channel);
    if (isWanted(found)) return found;
    assert.ok(tries < 100, `${found} pixels of channel ${channel}`);
    await page.waitForTimeout(100);
  }
}

/** It fills much of the picture, but not as it does before it is framed or after it has moved. */
const isFramed = (pixels) => pixels > 60_000;

test("a slider, a typed value and a command change the picture, and only changes are sent", async (context) => {
  const { page, sizes } = await view(context);
  const whole = await until(page, 0, isFramed);
  await page.getByText("lost.png").first().waitFor();
  await page.locator("#findings").getByText("missing-file").waitFor();
  sizes.length = 0;
  await page.getByLabel("acme/door", { exact: true }).fill("1");
  await until(page, 0, (it) => it > 0 && it < 0.6 * whole);
  assert.deepEqual(sizes.filter(Boolean), [19 * 4]);
  await page.getByLabel("Value of acme/door").fill("-40");
  await page.keyboard.press("Enter");
  await until(page, 0, (it) => it === 0);
  await page.click("#reset");
  await until(page, 0, (it) => it === whole);
  await page.hover(".press");
  await page.mouse.down();
  await until(page, 0, (it) => it === 0);
  await page.mouse.up();
  await until(page, 0, (it) => it === whole);
});

test("a click shows the chain, the lines and what hides a part, and markup stays text", async (context) => {
  const { page } = await view(context);
  await until(page, 0, isFramed);
  await page.click("canvas");
  await page.locator("#part svg").waitFor();
  const text = await page.innerText("#part");
  for (const part of [
    "door.obj:21",
    "ANIM_trans 0 0 0 3 0 0 0 2 acme/door",
    "translate at 0: 0, 0, 0 m",
    MARKUP,
  ])
    assert.ok(text.includes(part), text);
  await page.click("#manipulators");
  await page.hover("canvas");
  assert.match(await page.innerText("#tip"), /^<img.*<\/b>\s+acme\/door\s+toggle/);
  assert.deepEqual(
    [await page.locator("img, b").count(), await page.title()],
    [0, "door.obj · objanim"],
  );
  await page.hover(".press");
  await page.mouse.down();
  await page.getByText("Hidden by line 19").waitFor();
});

test("a new export keeps camera and values, and a half-written one keeps the picture", async (context) => {
  const { page, file } = await view(context);
  const whole = await until(page, 0, isFramed);
  await page.getByLabel("acme/door", { exact: true }).fill("1");
  const moved = await until(page, 0, (it) => it < 0.6 * whole);
  fs.writeFileSync(file, door("0 1 0"));
  await until(page, 1, (it) => Math.abs(it - moved) < 0.02 * moved);
  for (const length of [0, 100]) {
    fs.writeFileSync(file, door().slice(0, length));
    await page
      .locator("#trouble")
      .getByText(length ? "POINT_COUNTS" : "empty")
      .waitFor();
    await until(page, 1, (it) => it > 0.7 * moved);
  }
  fs.writeFileSync(file, door("0 0 1"));
  await until(page, 2, (it) => Math.abs(it - moved) < 0.02 * moved);
  assert.ok(await page.isHidden("#trouble"));
});

test("a character plays, and shows its layers' shares", async (context) => {
  const { page } = await view(context, "objs/crew_walk.toml");
  await page.getByLabel("crew/speed", { exact: true }).fill("2.25");
  await page
    .locator("#layers")
    .getByText(/Run.*50%/)
    .waitFor();
  const first = await page.locator("canvas").screenshot();
  await page.waitForTimeout(200);
  assert.notDeepEqual(await page.locator("canvas").screenshot(), first);
});

test("a wrong token, host or origin gets nothing, and no other file is served", async (context) => {
  const { page, url } = await view(context);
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
    [`${pathname}../door.obj`, {}, 404],
    [`${pathname}texture/1`, {}, 404],
  ])
    assert.equal(await status(path, headers), expected, `${path} ${JSON.stringify(headers)}`);
  assert.equal((await page.goto(`${origin}/${"0".repeat(32)}/`)).status(), 403);
  assert.equal(await page.locator("canvas").count(), 0);
});
