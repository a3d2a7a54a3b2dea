import assert from "node:assert/strict";
import { test } from "node:test";
import { inOrder, LosslessNumber, parse, stringify } from "../src/index.js";

test("decoded numbers are ordinary values, and are encoded as they were written", () => {
  const text = '{"id":1234567890123456789,"price":1.10,"list":[2.0,-0,1E-7],"long":0.12345678901234567890123,"huge":1e400}';
  const value = parse(text);
  const [long, huge] = [new LosslessNumber("0.12345678901234567890123"), new LosslessNumber("1e400")];
  assert.deepEqual(value, { id: 1234567890123456789n, price: 1.1, list: [2, -0, 1e-7], long, huge });
  assert.equal(stringify(value), text);
});

test("a changed number does not keep its old spelling", () => {
  assert.equal(stringify(Object.assign(parse('{"price":1.10}') as object, { price: 2 })), '{"price":2}');
});

test("members with special names are data", () => {
  const text = '{"__proto__":{"admin":true},"a":{"isLosslessNumber":true,"value":"1"},"toJSON":1}';
  const value = parse(text) as { admin?: boolean };
  assert.equal(value.admin, undefined);
  assert.equal(stringify(value), text);
});

test("what JSON cannot hold is refused", () => {
  const cycle: unknown[] = [];
  cycle.push(cycle);
  for (const value of [
    NaN,
    Infinity,
    2 ** 60,
    "\ud800",
    { "\udc00": 1 },
    [undefined],
    new Date(),
    new Map(),
    () => 1,
    Symbol(),
    cycle,
  ]) {
    assert.throws(() => stringify({ value }), /^TypeError: encode JSON/);
  }
});

test("the probabilities of inOrder are exact", () => {
  const probabilities = (success: number) =>
    inOrder("p", { candidate: "c", usage: {}, success }).nodes?.[0]?.outcomes?.map((each) => each.probability);
  assert.deepEqual(probabilities(0.7), ["0.7", "0.15", "0.075", "0.075"]);
  assert.deepEqual(probabilities(1), ["1", "0", "0", "0"]);
  assert.throws(() => probabilities(NaN), TypeError);
});
