package sdk

import "embed"

// TypeScriptSource holds the TypeScript SDK and its build scripts, under the
// folder typescript. No pattern names a folder, which could hold node_modules.
//
//go:embed typescript/package.json typescript/src/*.ts typescript/src/internal/*.ts typescript/src/web/*.ts
//go:embed typescript/build/*.mjs typescript/build/glue.wat typescript/build/package.json typescript/build/package-lock.json
var TypeScriptSource embed.FS
