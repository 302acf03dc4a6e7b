// The Khronos validator on what `objanim export` writes. OBJANIM_EXPORTS may list more inputs, one to a line.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { test } from "node:test";

import validator from "gltf-validator";

const own = fs.readdirSync("objs").filter((name) => /\.(obj|glb)$|^crew_.*\.toml$/.test(name));
const more = (process.env.OBJANIM_EXPORTS ?? "").split("\n").filter(Boolean);

for (const input of [
  ...own.map((name) => `objs/${name}`),
  "tests/core/every_directive.obj",
  ...more,
]) {
  test(`the export of ${input} is valid`, async (context) => {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), "objanim-"));
    context.after(() => fs.rmSync(folder, { recursive: true }));
    const output = path.join(folder, "out.glb");
    spawnSync(process.env.OBJANIM, ["export", input, "-o", output]);
    const { issues } = await validator.validateBytes(new Uint8Array(fs.readFileSync(output)), {
      maxIssues: 0,
    });
    assert.deepEqual(issues.messages.filter((it) => it.severity === 0).slice(0, 3), []);
  });
}
