import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default [
  js.configs.recommended,
  ...typescript.configs.recommended,
  { files: ["services/**/*.js", "deploy/e2e/inbox/axe/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["deploy/e2e/**/*.js"], languageOptions: { globals: globals.node } },
];
