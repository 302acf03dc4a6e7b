// Runs the viewer in real headless Chromium. OBJANIM and CHROMIUM name the two programs.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before } from "node:test";

import { chromium } from "playwright-core";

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

/** A folder with these files, and a function that gives the path of a name in it. */
export function folder(context, files = {}) {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), "objanim-"));
  context.after(() => fs.rmSync(root, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), content);
  }
  return (name = "") => path.join(root, name);
}

export async function serve(context, ...args) {
  const server = spawn(process.env.OBJANIM, ["view", ...args, "--no-open"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  context.after(() => server.kill());
  return { server, url: String((await once(server.stdout, "data"))[0]).trim() };
}

/** An error in the page's script fails the test. */
export async function newPage(context) {
  const profile = await browser.newContext({ viewport: { width: 1200, height: 640 } });
  const [page, errors] = [await profile.newPage(), []];
  page.on("pageerror", (error) => errors.push(error));
  context.after(() => profile.close().then(() => assert.deepEqual(errors, [])));
  return page;
}

/** `sizes` gets the length of each binary message, and `patches` each part of a display that is sent. */
export async function open(context, url) {
  const [page, sizes, patches] = [await newPage(context), [], []];
  page.on("websocket", (socket) =>
    socket.on("framereceived", ({ payload }) =>
      typeof payload === "string"
        ? patches.push(...JSON.parse(payload).patches)
        : sizes.push(payload.length),
    ),
  );
  await page.goto(url);
  await page.locator("#title:not(:empty)").waitFor();
  return { page, sizes, patches };
}

export async function view(context, ...args) {
  const { server, url } = await serve(context, ...args);
  return { server, url, ...(await open(context, url)) };
}

/** Waits until what `look` gives is as wanted, and returns it. */
export async function until(look, isWanted) {
  for (const start = Date.now(); ;) {
    const found = await look();
    if (isWanted(found)) return found;
    assert.ok(Date.now() - start < 30_000, `still ${JSON.stringify(found)}`);
    await new Promise((resolve) => setTimeout(resolve, 60));
  }
}

/** The pixels of the picture whose red, green and blue satisfy `matches`: how many, and their middle. */
export async function find(page, matches, clip) {
  clip ??= await page.locator("#canvas").boundingBox();
  const png = await page.screenshot({
    clip,
    style: "main > :not(#canvas) { visibility: hidden }",
    caret: "initial",
  });
  const { data, width } = await page.evaluate(async (text) => {
    const image = await createImageBitmap(
      new Blob([Uint8Array.from(atob(text), (byte) => byte.charCodeAt())]),
    );
    const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
    context.drawImage(image, 0, 0);
    return { data: context.getImageData(0, 0, image.width, image.height).data, width: image.width };
  }, png.toString("base64"));
  const found = { count: 0, x: 0, y: 0 };
  for (let pixel = 0; pixel < data.length / 4; pixel++) {
    if (!matches(...data.subarray(4 * pixel, 4 * pixel + 3))) continue;
    found.count++;
    found.x += clip.x + (pixel % width);
    found.y += clip.y + Math.floor(pixel / width);
  }
  return { count: found.count, x: found.x / found.count, y: found.y / found.count };
}

/** Waits until the number of pixels of a pure colour is as wanted: 0 red, 1 green or 2 blue. */
export function untilColor(page, channel, isWanted) {
  const isPure = (...color) =>
    color[channel] > 60 && color[0] + color[1] + color[2] < color[channel] + 10;
  return until(async () => (await find(page, isPure)).count, isWanted);
}

export function untilText(page, selector, pattern) {
  return until(
    () => page.locator(selector).textContent(),
    (text) => pattern.test(text),
  );
}

export function untilValue(page, name, expected) {
  return until(
    () => page.getByLabel(`Value of ${name}`, { exact: true }).inputValue(),
    (value) => value === expected,
  );
}

export async function type(page, name, text) {
  await page.getByLabel(`Value of ${name}`, { exact: true }).fill(text);
  await page.keyboard.press("Enter");
}

/** An object whose commands draw a square from -1 to 1, which faces -Z, with `TRIS 0 6`. */
export function square(commands, header = "") {
  return `I
800
OBJ
${header}
POINT_COUNTS 4 0 0 6
VT -1 -1 0 0 0 -1 0 0
VT 1 -1 0 0 0 -1 1 0
VT 1 1 0 0 0 -1 1 1
VT -1 1 0 0 0 -1 0 1
${[0, 1, 2, 0, 2, 3].map((index) => `IDX ${index}`).join("\n")}
${commands.replaceAll("; ", "\n")}
`;
}

/** A 24-bit BMP of one pixel. */
export function pixel(red, green, blue) {
  const file = Buffer.alloc(58);
  file.write("BM");
  for (const [at, value] of [
    [2, 58],
    [10, 54],
    [14, 40],
    [18, 1],
    [22, 1],
    [26, 0x180001],
  ])
    file.writeUInt32LE(value, at);
  file.set([blue, green, red], 54);
  return file;
}
