// What the viewer does when files change.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import dgram from "node:dgram";
import { once } from "node:events";
import fs from "node:fs";
import { test } from "node:test";

import {
  folder,
  open,
  pixel,
  serve,
  square,
  type,
  until,
  untilColor,
  untilText,
  untilValue,
  view,
} from "./browser.js";

const door = (color, header) =>
  square(
    `ATTR_diffuse_rgb ${color}; ANIM_begin; ANIM_rotate 0 1 0 0 100 0 1 acme/door; TRIS 0 6; ANIM_end`,
    header,
  );
const isShown = (pixels) => pixels > 20_000;

test("a new export keeps camera and values, and a half-written one keeps the picture", async (context) => {
  const at = folder(context, { "door.obj": door("1 0 0") });
  const { page } = await view(context, at("door.obj"));
  const whole = await untilColor(page, 0, isShown);
  await type(page, "acme/door", "0.3");
  const moved = await untilColor(page, 0, (pixels) => Math.abs(pixels - whole) > 0.1 * whole);
  const isAsMoved = (pixels) => Math.abs(pixels - moved) < 0.02 * moved;
  fs.writeFileSync(at("door.obj"), door("0 1 0"));
  await untilColor(page, 1, isAsMoved);
  for (const length of [0, 100]) {
    fs.writeFileSync(at("door.obj"), door("1 0 0").slice(0, length));
    await untilText(page, "#trouble", length ? /POINT_COUNTS/ : /empty/);
    await untilColor(page, 1, (pixels) => pixels > 0.7 * moved);
  }
  fs.writeFileSync(at("door.obj"), door("0 0 1"));
  await untilColor(page, 2, isAsMoved);
  assert.ok(await page.isHidden("#trouble"));
});

test("a half-written file is noticed although the shown one has an error, and folds stay", async (context) => {
  const faulty = door("1 0 0").replace("POINT_COUNTS 4", "POINT_COUNTS 5");
  const at = folder(context, { "door.obj": faulty });
  const { page } = await view(context, at("door.obj"));
  await page.locator("#findings summary").first().click();
  fs.writeFileSync(at("door.obj"), faulty.slice(0, faulty.indexOf("ATTR_")));
  await untilText(page, "#trouble", /it has 0 draws, where it had 1/);
  await untilColor(page, 0, isShown);
  fs.writeFileSync(at("door.obj"), `${faulty}TRIS 0 7`);
  await untilText(page, "#findings", /bad-range/);
  assert.equal(await page.locator("#findings details").first().getAttribute("open"), null);
  await page.click("#accept");
  await page.locator("#trouble").waitFor({ state: "hidden" });
});

test("a texture, settings and values that come or change later are noticed", async (context) => {
  const at = folder(context, {
    "door.obj": door("1 1 1", "TEXTURE paint.png"),
    "values.json": '{"acme/door": 0.1}',
  });
  const { page } = await view(context, at("door.obj"), "--values", at("values.json"));
  await untilText(page, "#missing", /paint.png/);
  fs.writeFileSync(at("PAINT.bmp"), pixel(0, 255, 0));
  await untilColor(page, 1, isShown);
  await page.click("#reset");
  await untilValue(page, "acme/door", "0");
  fs.writeFileSync(at("values.json"), '{"acme/door": 0.25}');
  await untilValue(page, "acme/door", "0.25");
  fs.writeFileSync(at("objanim.toml"), "[chek]");
  await untilText(page, "#findings", /could not run.*objanim.toml:1/);
});

test("a rig's model that comes later is noticed", async (context) => {
  const at = folder(context, {
    "rig.toml": 'model = "crew.glb"',
    "crew.glb": fs.readFileSync("objs/crew.glb"),
    "new/.keep": "",
  });
  const { page } = await view(context, at("rig.toml"));
  fs.writeFileSync(at("rig.toml"), 'model = "new/crew.glb"');
  await untilText(page, "#trouble", /rig.toml:1/);
  fs.renameSync(at("crew.glb"), at("new/crew.glb"));
  await page.locator("#trouble").waitFor({ state: "hidden" });
});

test("values and subscriptions over UDP outlast a save and a rewind", async (context) => {
  const at = folder(context, { "door.obj": door("1 0 0") });
  const { page } = await view(context, at("door.obj"), "--listen", "0");
  const port = Number(
    (await untilText(page, "#activity", /listening on port/)).match(/port (\d+)/)[1],
  );
  const socket = dgram.createSocket("udp4");
  context.after(() => socket.close());
  const [write, subscription] = [Buffer.alloc(509), Buffer.alloc(413)];
  write.write("DREF\0\0\0\0\x3facme/door");
  subscription.write("RREF\0\x1e\0\0\0\x07\0\0\0acme/door");
  socket.send(write, port, "127.0.0.1");
  socket.send(subscription, port, "127.0.0.1");
  await untilValue(page, "acme/door", "0.5");
  const seconds = async () => parseFloat(await page.textContent("#time"));

  const before = await until(seconds, (time) => time > 1.5);
  fs.writeFileSync(at("door.obj"), door("0 1 0"));
  await untilColor(page, 1, isShown);
  assert.ok((await seconds()) > before);
  await page.click("#rewind");
  await until(seconds, (time) => time < before);
  await untilValue(page, "acme/door", "0.5");
  const [reply] = await once(socket, "message");
  assert.deepEqual([reply.readInt32LE(5), reply.readFloatLE(9)], [7, 0.5]);
});

test("a timeline waits for the page, shows its length, and plays again", async (context) => {
  const at = folder(context, {
    "door.obj": door("1 0 0"),
    "door.csv": "time,acme/door\n0,0\n2,1\n",
  });
  const { url } = await serve(context, at("door.obj"), "--timeline", at("door.csv"));
  await new Promise((resolve) => setTimeout(resolve, 2200));
  const { page } = await open(context, url);
  for (let round = 0; round < 2; round++) {
    await untilText(page, "#time", /^[01]\.\d of 2.0 s/);
    await untilText(page, "#time", /^2.0 of 2.0 s/);
    await untilValue(page, "acme/door", "1");
    await page.click("#play");
  }
});

test("a tab from an earlier run on the same port follows the new one", async (context) => {
  const { page, server, url } = await view(context, "objs/windmill.obj");
  server.kill();
  await once(server, "exit");
  await untilText(page, "#trouble", /has stopped/);
  const next = await serve(context, "objs/landing_gear.obj", "--port", new URL(url).port);
  await (await page.context().newPage()).goto(next.url);
  await page.waitForURL(next.url);
  await untilText(page, "#title", /landing_gear/);
});

test("a save keeps the selection and what is being typed, and holds new elements of an array", async (context) => {
  const at = folder(context, { "door.obj": door("1 0 0") });
  const { page } = await view(context, at("door.obj"), "--set", "acme/gear[*]=1");
  await untilColor(page, 0, isShown);
  await page.click("#canvas");
  await untilText(page, "#part", /acme\/door/);
  const field = page.getByLabel("Value of acme/door", { exact: true });
  await field.fill("0.");
  const gear = "ANIM_begin\nANIM_trans 0 0 0 9 0 0 0 1 acme/gear[3]\nTRIS 0 3\nANIM_end\n";
  fs.writeFileSync(at("door.obj"), door("0 1 0").replace("ATTR_", `${gear}ATTR_`));
  await untilText(page, "#part", /ATTR_diffuse_rgb 0 1 0/);
  assert.equal(await field.inputValue(), "0.");
  await page.keyboard.type("25\n");
  await untilText(page, "#part", /acme\/door.*at 0.25/);
  await field.blur();
  await untilValue(page, "acme/gear[3]", "1");
});

test("a value that is typed as it is gets held, and one from UDP comes while the clock stands", async (context) => {
  const at = folder(context, { "door.obj": door("1 0 0"), "t.csv": "time,a/b\n0,0\n1,1\n" });
  const { page } = await view(context, at("door.obj"), "--listen", "0", "--timeline", at("t.csv"));
  await untilText(page, "#time", /^1.0 of 1.0 s/);
  const port = Number((await untilText(page, "#activity", /port/)).match(/port (\d+)/)[1]);
  const [socket, write] = [dgram.createSocket("udp4"), Buffer.alloc(509)];
  context.after(() => socket.close());
  write.write("DREF\0\0\0\0\x3facme/door");
  socket.send(write, port, "127.0.0.1");
  await untilValue(page, "acme/door", "0.5");
  assert.equal(await page.textContent("#time"), "1.0 of 1.0 s");
  await page.click("#play");
  await untilText(page, "#time", /^0\.\d of 1.0 s/);
  await type(page, "acme/door", "0.5");
  await page.locator(".given").waitFor();
});

test("a clip may be named by its number, and a model that loses it plays its first", async (context) => {
  const model = JSON.parse(fs.readFileSync("tests/samples/arm.gltf"));
  const withClips = (...names) =>
    JSON.stringify({
      ...model,
      animations: names.map((name) => ({ ...model.animations[0], name })),
    });
  const at = folder(context, {
    "arm.gltf": withClips("Wave", "Point"),
    "arm.bin": fs.readFileSync("tests/samples/arm.bin"),
  });
  const { page } = await view(context, at("arm.gltf"), "--clip", "1");
  assert.equal(await page.inputValue("#clip"), "Point");
  fs.writeFileSync(at("arm.gltf"), withClips("Wave"));
  await untilText(page, "#notice", /clip 1 is gone/);
  assert.ok(await page.isHidden("#trouble"));
});

test("a compiled plugin shows its instance, and starts again when it is rebuilt", async (context) => {
  const at = folder(context);
  fs.cpSync("objs/trainer", at("trainer"), { recursive: true });
  fs.writeFileSync(at("trainer/crate.obj"), door("1 0 0"));
  const build = (gain) => {
    const files = ["tests/cli/native/plugin.c", "-o", at("trainer/plugins/acme.xpl")];
    execFileSync("cc", ["-std=gnu2x", "-shared", "-fPIC", `-DGAIN=${gain}`, ...files]);
  };
  build(2);
  const { page } = await view(context, at("trainer/Trainer.acf"), "--native", "--set=acme/knob=3");
  await page.fill("#search", "acme/needle");
  await untilValue(page, "acme/needle", "6");
  await untilText(page, "#objects", /crate\.obj/);
  build(5);
  await untilValue(page, "acme/needle", "15");
  await untilText(page, "#objects", /crate\.obj/);
});
