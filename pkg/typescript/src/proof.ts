// Checking a proof without calling the server.
import { createPublicKey, verify } from "node:crypto";
import { InvalidProof, UnknownProofKey } from "./errors.js";
import { parse } from "./json.js";
import type { Schemas } from "./operation.js";

const maxSize = 1 << 20; // This is more than the size of a proof with the largest content.

/** What a valid proof states. */
export interface VerifiedProof {
  /** The request's id. */
  id: string;
  action: string;
  content: unknown;
  requester: string;
  digest: string;
  /** Who approved. It is empty if a rule allowed the action. */
  signers: string[];
  role: string;
  quorum: number;
  ruleset: string;
  revision: number;
  expiresAt: Date;
}

/**
 * Checks a proof against the keys from api.jwks(), and returns what it states, or throws InvalidProof.
 *
 * This check cannot see whether the proof has been used or withdrawn. Call the client's redeem method instead, or else
 * remember each id until its proof expires, and refuse a repeat.
 */
export function verifyProof(
  proof: string,
  keys: Schemas["ProofKeys"],
  expected: { action: string; ruleset: string; now?: Date },
): VerifiedProof {
  const { action, ruleset, now = new Date() } = expected;
  if (!action || !ruleset) throw new TypeError("verify a proof: name the action and the rule set to expect");
  const claims = signedClaims(proof, keys);
  const expiresAt = new Date(claims.exp * 1000);
  if (claims.aud !== action) throw new InvalidProof(`the proof is for the action ${claims.aud}, not ${action}`);
  if (claims.ruleset !== ruleset) throw new InvalidProof(`the proof is for the rule set ${claims.ruleset}, not ${ruleset}`);
  if (!(now < expiresAt)) throw new InvalidProof(`the proof expired at ${expiresAt.toJSON()}`);
  const { jti: id, sub: requester, digest, signers, role, quorum, revision } = claims;
  const content = claims.content ? parse(claims.content) : undefined;
  return { id, action, content, requester, digest, signers: signers ?? [], role, quorum, ruleset, revision, expiresAt };
}

function signedClaims(proof: string, { keys }: Schemas["ProofKeys"]) {
  const parts = typeof proof === "string" && proof.length <= maxSize ? proof.trim().split(".") : [];
  const [header, payload, signature] = parts.map(decode);
  if (parts.length !== 3 || !header || !payload || !signature) throw malformed();
  const fields = json(header);
  if (fields?.alg !== "EdDSA") throw malformed();
  const jwk = keys.find((each) => each.kid === fields.kid);
  if (!jwk) throw new UnknownProofKey("the proof names a key that is not among the server's keys");
  const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x: jwk.x } });
  if (!verify(null, Buffer.from(`${parts[0]}.${parts[1]}`), key, signature)) throw malformed();
  return json(payload);
}

/** Decodes base64url. It accepts one spelling of each value, so that a used proof cannot be passed off as another. */
function decode(text: string): Buffer | undefined {
  const bytes = Buffer.from(text, "base64url");
  return bytes.toString("base64url") === text ? bytes : undefined;
}

function json(bytes: Buffer) {
  try {
    return JSON.parse(bytes.toString());
  } catch {
    throw malformed();
  }
}

function malformed() {
  return new InvalidProof("the proof is malformed or has been altered");
}
