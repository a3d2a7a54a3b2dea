// Packs a copy of the sources that has not been built, installs the result outside the checkout, and uses it there.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { approve, startServer } from "../src/testing.js";

const root = fileURLToPath(new URL("../..", import.meta.url));
const examples = join(root, "../../examples");
const folder = mkdtempSync(join(tmpdir(), "countersign-package-"));
const [source, app] = [join(folder, "source"), join(folder, "app")];

async function run(cwd: string, [command = "", ...args]: string[], more: Record<string, string> = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_(?!config_(cache|userconfig))|NODE_TEST)/.test(name));
  const env = { ...Object.fromEntries(inherited), ...more };
  const { stdout } = await promisify(execFile)(command, args, { cwd, env, timeout: 300_000 }).catch((error) =>
    assert.fail(error.stdout + error),
  );
  return stdout;
}

/** Gives the application one of the checkout's development dependencies. */
function link(name: string, installed = name) {
  const path = join(app, "node_modules", name);
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(join(root, "node_modules", installed), path, "junction");
}

function compile(...args: string[]) {
  return run(app, [
    "node",
    join(root, "node_modules/typescript/bin/tsc"),
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2023",
    ...args,
  ]);
}

before(async () => {
  for (const name of ["package.json", ".npmrc", ".gitignore", "tsconfig.json", "src"])
    cpSync(join(root, name), join(source, name), { recursive: true });
  symlinkSync(join(root, "node_modules"), join(source, "node_modules"), "junction");
  mkdirSync(app);
  writeFileSync(join(app, "package.json"), '{"type": "module"}');
  await run(source, ["npm", "pack", "--pack-destination", folder]);
  await run(folder, ["npm", "pack", "--ignore-scripts", join(root, "node_modules/lossless-json")]);
  const archives = readdirSync(folder).filter((name) => name.endsWith(".tgz"));
  await run(app, ["npm", "install", "--offline", "--no-audit", ...archives.map((name) => join(folder, name))]);
  assert.deepEqual(
    readdirSync(join(app, "node_modules")).filter((name) => !name.startsWith(".")),
    ["countersign", "lossless-json"],
  );
  link("@types/node");
});
after(() => rmSync(folder, { recursive: true }));

test("the refund example is short, type-checks and runs without any framework", async (t) => {
  const example = readFileSync(join(examples, "refund.mts"), "utf8");
  assert.ok(example.trimEnd().split("\n").length < 15);
  mkdirSync(join(app, "plain"));
  writeFileSync(join(app, "plain/package.json"), "{}"); // A new project is CommonJS.
  writeFileSync(join(app, "plain/refund.mts"), example);
  writeFileSync(
    join(app, "misuse.ts"),
    `import { Countersign } from "countersign";
    export * from "countersign/testing";
    const cs = new Countersign();
    // @ts-expect-error The amount is not a number.
    await cs.gate("refund", (args: { amount: number }) => args)({ amount: "1" });
    // @ts-expect-error The arguments are missing.
    await cs.gate("refund", (args: { amount: number }) => args)();
    // @ts-expect-error The id is missing.
    await cs.api.approvalGet({});
    // @ts-expect-error A request has no such field.
    (await cs.api.approvalGet({ id: "1" })).colour;`,
  );
  await compile("plain/refund.mts", "misuse.ts");

  const server = await startServer({ env: false });
  t.after(() => server.stop());
  await server.addPrincipal("payments");
  await server.setRules(readFileSync(join(examples, "payments/rules.yaml"), "utf8"));
  server.decide(({ role }) => approve(role === "finance" ? { edit: { order: "1042", amount: 600, currency: "EUR" } } : {}));

  const env = { ...server.env(), PAYMENTS_TOKEN: server.token("payments") };
  assert.equal(
    await run(app, ["node", "plain/refund.mjs", "1041", "20", "a@example.com"], env),
    "We have refunded 20 EUR for order 1041.\n",
  );
  assert.equal(
    await run(app, ["node", "plain/refund.mjs", "1042", "900", "b@example.com"], env),
    "We have refunded 600 EUR for order 1042.\n",
  );
  const requests = await server.requests();
  assert.deepEqual(
    requests.map(({ quorum }) => quorum),
    [0, 1, 2, 1],
  );
});

test("the installed adapters type-check, and work with version 7 of the AI SDK", async () => {
  for (const name of ["langchain", "@langchain/core", "@langchain/langgraph", "@openai/agents", "zod"]) link(name);
  link("ai", "ai-7");
  for (const name of ["adapters.test.ts", "frameworks.ts", "world.ts"]) {
    const text = readFileSync(join(root, "test", name), "utf8");
    writeFileSync(
      join(app, name),
      text.replaceAll("../src/index.js", "countersign").replace(/\.\.\/src\/(.*)\.js/g, "countersign/$1"),
    );
  }
  await compile("--skipLibCheck", "adapters.test.ts");
  assert.match(
    await run(app, ["node", "--test-reporter=tap", "--test-name-pattern=VercelAI", "adapters.test.js"]),
    /^# pass [1-9]/m,
  );
});
