import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { describe } from "node:test";
import { createRemoteJWKSet, jwtVerify } from "jose";
import { examples, scenario, type World } from "./world.js";

/** Stores the example's rules, binds the agent to them, and starts the payments service. Returns the service's URL. */
async function openShop(world: World) {
  const token = world.cli("admin", "principal", "add", "payments", "--kind", "agent");
  world.grant("support");
  world.cli("admin", "rules", "set", "shop", join(examples, "payments/rules.yaml"));
  world.cli("admin", "principal", "update", "agent", "--ruleset", "shop");
  const env = world.env({ COUNTERSIGN_TOKEN: token });
  const service = spawn("python3", ["-B", "payments/payments.py", "0"], { cwd: examples, env, stdio: ["ignore", "pipe", "ignore"] });
  world.atEnd(() => service.kill());
  const [printed] = await Promise.race([once(service.stdout, "data"), once(service, "exit")]);
  return /http:\S+/.exec(String(printed))?.[0] ?? assert.fail("the payments service did not start");
}

function proofOf(world: World, amount: string) {
  return world.cli("agent", "ask", "--action", "refund", "--proof", "--content", `{"order": "A", "amount": ${amount}, "currency": "EUR"}`);
}

/** Returns the proof with another amount, and with its signature unchanged. */
function altered(proof: string) {
  const [header, claims = "", signature] = proof.split(".");
  const changed = Buffer.from(claims, "base64url").toString().replace("19.90", "5000");
  return [header, Buffer.from(changed).toString("base64url"), signature].join(".");
}

describe("payments", () => {
  scenario("the agent is paid what a rule allows or a person approves, and nothing else", async (world) => {
    const url = await openShop(world);
    const agent = (order: string, amount: string) => world.python(["payments/agent.py", url, order, amount]);
    const [edited, rejected] = [agent("A", "400"), agent("B", "400")];
    await world.approve(await world.next('"A"'), { order: "A", amount: 300, currency: "EUR" });
    await world.reject(await world.next('"B"'), "Refunded last week");
    assert.equal(await edited, "0 Paid 300 EUR for order A.");
    assert.equal(await rejected, "1 The refund was not approved: rejected");
    assert.equal(await agent("C", "19.99"), "0 Paid 19.99 EUR for order C.");
    assert.match(await agent("D", "-5"), /^1 The refund failed: .*A refund must be positive/);
  });

  scenario("the service needs an unaltered, unused proof, and acts on its content", async (world) => {
    const url = await openShop(world);
    const post = async (body: unknown) => {
      const response = await fetch(url, { method: "POST", body: JSON.stringify(body) });
      return `${response.status} ${await response.text()}`.trim();
    };
    const [proof, unused] = [proofOf(world, "19.90"), proofOf(world, "1")];
    assert.equal(await post({ order: "B", amount: 5000 }), "403 Refused: a refund needs a proof.");
    assert.equal(await post([]), "403 Refused: a refund needs a proof.");
    assert.match(await post({ proof: altered(proof) }), /^403 Refused: proof: /);
    assert.equal(await post({ proof, order: "B", amount: 5000 }), "200 Paid 19.90 EUR for order A.");
    assert.match(await post({ proof }), /^403 Refused: .* was redeemed under another key/);
    await world.kill();
    assert.match(await post({ proof: unused }), /^503 Not paid/);
  });

  scenario("a stock JWT library verifies a proof with the published keys, also after a rotation", async (world) => {
    await openShop(world);
    const verify = (proof: string, options = {}) => {
      const keys = createRemoteJWKSet(new URL("/.well-known/jwks.json", world.url));
      return jwtVerify(proof, keys, { algorithms: ["EdDSA"], issuer: "countersign", audience: "refund", ...options });
    };
    const proof = proofOf(world, "19.90");
    const { sub, jti, ruleset, content, iat = 0, exp = 0 } = (await verify(proof)).payload;
    assert.deepEqual(
      { sub, jti, ruleset, content, seconds: exp - iat },
      { sub: "agent", jti: (await world.next()).id, ruleset: "shop", content: '{"order":"A","amount":19.90,"currency":"EUR"}', seconds: 600 },
    );
    await assert.rejects(verify(altered(proof)), { code: "ERR_JWS_SIGNATURE_VERIFICATION_FAILED" });
    await assert.rejects(verify(proof, { audience: "transfer" }), { code: "ERR_JWT_CLAIM_VALIDATION_FAILED" });
    await assert.rejects(verify(proof, { currentDate: new Date(exp * 1000) }), { code: "ERR_JWT_EXPIRED" });

    world.cli("admin", "proof", "rotate");
    await verify(proof);
    await verify(proofOf(world, "1"));
    world.cli("admin", "proof", "rotate", "--void-earlier");
    await assert.rejects(verify(proof), { code: "ERR_JWKS_NO_MATCHING_KEY" });
  });
});
