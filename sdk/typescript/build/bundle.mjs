import { realpathSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { fileURLToPath, URL } from "node:url";
import { positionsOf } from "./positions.mjs";

const sdk = fileURLToPath(new URL("../src", import.meta.url));

/** Returns the script that glue.wat evaluates: a function from the host to the handler of events. */
export async function bundle(esbuild, project, entry) {
  const root = realpathSync(project);
  const { outputFiles } = await esbuild.build({
    absWorkingDir: root,
    stdin: {
      // The program is required and not imported, so that the SDK can catch what it throws.
      contents: `import { load } from "reprise:main";
        export const dispatch = load(() => require(${JSON.stringify(resolve(root, entry))}));`,
      resolveDir: root,
    },
    alias: { reprise: join(sdk, "index.ts"), "reprise:main": join(sdk, "internal", "main.ts") },
    bundle: true,
    format: "iife",
    globalName: "$guest",
    banner: { js: "(function ($host) {" },
    // The builds that packages have for browsers do without Node's modules.
    platform: "browser",
    target: "es2023",
    define: { "process.env.NODE_ENV": '"production"' },
    sourcemap: "external",
    sourcesContent: false,
    outfile: "bundle.js",
    write: false,
    logLevel: "warning",
  });
  const text = (ending) => outputFiles.find((file) => file.path.endsWith(ending)).text;
  const sdkPrefix = `${relative(root, sdk).replaceAll(sep, "/")}/`;
  const positions = positionsOf(JSON.parse(text(".map")), (file) => file !== "<stdin>" && !file.startsWith(sdkPrefix));
  return `${text(".js")}
function $positions() { return ${JSON.stringify(JSON.stringify(positions))}; }
return $guest.dispatch;
})`;
}
