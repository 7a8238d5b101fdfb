// The linters are in a folder whose name starts with an underscore, which Go's ./... passes over:
// one of their packages has Go files. Run ESLint from the top of the repository.
import js from "@eslint/js";
import { fileURLToPath, URL } from "node:url";
import typescript from "typescript-eslint";

export default [
  js.configs.recommended,
  ...typescript.configs.strictTypeChecked.map((config) => ({ ...config, files: ["**/*.ts"] })),
  {
    files: ["**/*.ts"],
    languageOptions: { parserOptions: { project: fileURLToPath(new URL("../tsconfig.json", import.meta.url)) } },
    rules: { "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }] },
  },
  {
    files: ["host/internal/ui/web/*.js"],
    rules: {
      // tsc knows the browser's globals.
      "no-undef": "off",
      "eqeqeq": ["error", "always", { null: "ignore" }],
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: "Users' text must stay text: use dom.js." })),
      ],
    },
  },
];
