// Builds a project into a module. `reprise build` runs it as
//
//   node main.mjs TOOLS PROJECT ENTRY OUTPUT
//
// where TOOLS is a folder in which this folder's package.json is installed.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import process from "node:process";
import { URL } from "node:url";
import { bundle } from "./bundle.mjs";
import { link } from "./link.mjs";

const [tools, project, entry, output] = process.argv.slice(2);
const require = createRequire(join(tools, "package.json"));

async function assembleGlue() {
  const wabt = await require("wabt")();
  const text = readFileSync(new URL("glue.wat", import.meta.url), "utf8");
  return wabt.parseWat("glue.wat", text).toBinary({}).buffer;
}

try {
  const [script, glue] = await Promise.all([bundle(require("esbuild"), project, entry), assembleGlue()]);
  writeFileSync(output, link(readFileSync(require.resolve("quickjs-wasi/quickjs.wasm")), glue, script));
} catch (error) {
  // esbuild has printed its own errors, with their lines.
  if (!error.errors) process.stderr.write(`${error.stack}\n`);
  process.exitCode = 1;
}
