// A client for Countersign, where an AI agent gets a person's sign-off.
export { LosslessNumber } from "lossless-json";
export type { Api } from "./api.js";
export type { Schema } from "./arguments.js";
export type { Approval, AskOptions, CallOptions, Terms } from "./ask.js";
export { verifyCallback, type Callback } from "./callback.js";
export { Countersign, type ClientOptions, type Gated } from "./client.js";
export { digest } from "./digest.js";
export * from "./errors.js";
export type { Events } from "./events.js";
export { currentApproval } from "./gate.js";
export { inOrder, type Try } from "./in-order.js";
export { parse, stringify } from "./json.js";
export type { Schemas } from "./operation.js";
export { verifyProof, type VerifiedProof } from "./proof.js";
export type { SendOptions } from "./send.js";
export type { Setback, Step } from "./step.js";
