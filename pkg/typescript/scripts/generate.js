// Writes src/generated from the API's description. With --check, it writes nothing and fails if a file is out of date.
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { URL } from "node:url";
import openapiTS, { astToString } from "openapi-typescript";

const source = new URL("../../../contracts/openapi.json", import.meta.url);
const header = "// Code generated from contracts/openapi.json by npm run generate. DO NOT EDIT.\n\n";

function route(path, method, operation) {
  const query = (operation.parameters ?? []).filter((each) => each.in === "query").map((each) => each.name);
  const format = (content) => (!content ? "none" : "application/json" in content ? "json" : "bytes");
  const [sends, returns] = [format(operation.requestBody?.content), format(operation.responses[200].content)];
  return JSON.stringify({ method: method.toUpperCase(), path, query, sends, returns });
}

function operations() {
  const [methods, routes] = [[], []];
  for (const [path, item] of Object.entries(JSON.parse(readFileSync(source, "utf8")).paths)) {
    for (const [method, operation] of Object.entries(item)) {
      if (operation.responses[200].content?.["text/event-stream"]) continue; // The client's events method reads the stream.
      const name = operation.operationId.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
      methods.push(`  /** ${operation.summary} */\n  ${name}: Operation<operations["${operation.operationId}"]>;\n`);
      routes.push(`  ${name}: ${route(path, method, operation)},\n`);
    }
  }
  return (
    `import type { Operation, Route } from "../operation.js";\nimport type { operations } from "./schema.js";\n\n` +
    `export interface Operations {\n${methods.join("")}}\n\n` +
    `export const routes: Record<keyof Operations, Route> = {\n${routes.join("")}};\n`
  );
}

const files = {
  "schema.ts": astToString(await openapiTS(source, { defaultNonNullable: false, silent: true })),
  "operations.ts": operations(),
};
for (const [name, text] of Object.entries(files)) {
  const file = new URL(`../src/generated/${name}`, import.meta.url);
  if (!process.argv.includes("--check")) {
    writeFileSync(file, header + text);
  } else if (readFileSync(file, "utf8") !== header + text) {
    process.stderr.write(`src/generated/${name} is out of date; run npm run generate\n`);
    process.exitCode = 1;
  }
}
