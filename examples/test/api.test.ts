// These tests run the tools that users run on the published API descriptions.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test, type TestContext } from "node:test";
import { examples } from "./world.js";

const redocly = join(examples, "node_modules/.bin/redocly");
const tsc = join(examples, "node_modules/.bin/tsc");
const openapiTypescript = join(examples, "test/codegen/node_modules/.bin/openapi-typescript");

const description = (name: string) => join(examples, "../contracts", name);

/** Returns an empty directory, in which no tool finds a configuration file. */
function scratch(t: TestContext) {
  const dir = mkdtempSync(join(tmpdir(), "countersign-api-"));
  t.after(() => rmSync(dir, { recursive: true }));
  return dir;
}

function run(cwd: string, tool: string, ...args: string[]) {
  const env = { PATH: process.env.PATH, REDOCLY_TELEMETRY: "off", REDOCLY_SUPPRESS_UPDATE_NOTICE: "true" };
  const result = spawnSync(tool, args, { cwd, env, encoding: "utf8", timeout: 180_000 });
  assert.ifError(result.error);
  return result;
}

// The project names no licence. OpenAPI spreads an input over a path, a query and a body, so no
// route refers to an input's schema, but generated clients export those schemas as types.
const acceptedWarnings = { "openapi.json": ["info-license", "no-unused-components"], "asyncapi.json": [] as string[] };

for (const [name, accepted] of Object.entries(acceptedWarnings)) {
  test(`redocly's default rules accept ${name}`, (t) => {
    const { status, stdout, stderr } = run(scratch(t), redocly, "lint", "--format=json", "--max-problems=1000", description(name));
    assert.equal(status, 0, stdout + stderr);
    const { problems } = JSON.parse(stdout) as { problems: { ruleId: string }[] };
    const broken = new Set(problems.map(({ ruleId }) => ruleId));
    assert.deepEqual([...broken].filter((rule) => !accepted.includes(rule)), []);
  });
}

test("a generated TypeScript client refuses a misspelt value", (t) => {
  const dir = scratch(t);
  const generated = run(dir, openapiTypescript, description("openapi.json"), "--output", "api.d.ts");
  assert.equal(generated.status, 0, generated.stderr);

  const comparisons = [
    { schema: "Resumption", field: "outcome", right: "approved", wrong: "aproved" },
    { schema: "Request", field: "state", right: "pending", wrong: "pendng" },
    { schema: "Problem", field: "code", right: "not_found", wrong: "notfound" },
    { schema: "EventData", field: "state", right: "sent", wrong: "snet" },
  ];
  const compile = (spelling: "right" | "wrong") => {
    const lines = comparisons.map((c, i) => `export const f${i} = (x: components["schemas"]["${c.schema}"]) => x.${c.field} === "${c[spelling]}";`);
    writeFileSync(join(dir, "client.ts"), [`import type { components } from "./api.js";`, ...lines].join("\n"));
    return run(dir, tsc, "--strict", "--noEmit", "--pretty", "false", "client.ts");
  };

  const right = compile("right");
  assert.equal(right.status, 0, right.stdout);

  const wrong = compile("wrong");
  assert.notEqual(wrong.status, 0);
  for (const c of comparisons) assert.match(wrong.stdout, new RegExp(`error TS2367: .*'"${c.wrong}"' have no overlap`));
});
