// Does one job of the conformance scenarios, which deploy/e2e/conformance/job_test.go describes: node driver.js JOB
import * as countersign from "../src/index.js";
import { Countersign, digest, ExecutionFailed, inOrder, parse, stringify, verifyCallback, verifyProof } from "../src/index.js";

const job = JSON.parse(process.argv[2] ?? "");
const { key, action, times = 1 } = job;
const cs = new Countersign();
const say = console.log;

// This listener only lets the driver print. The package aborts its own calls, which then throw Interrupted.
process.on("SIGINT", () => {});

function report(error: unknown) {
  if (!(error instanceof countersign.CountersignError)) throw error;
  if (error instanceof countersign.Interrupted) return say("interrupted");
  console.error(String(error));
  const isRefusal = error instanceof countersign.ApiError || error instanceof countersign.NotApproved;
  const name = Object.entries(countersign).find(([, each]) => each === error.constructor)?.[0] ?? "";
  const kind = isRefusal && name !== "ApiError" ? name.replace(/\B[A-Z]/g, "_$&").toLowerCase() : "other";
  say(`failed ${kind} ${error instanceof countersign.NotApproved ? error.reason : ""}`.trim());
}

function verified(refusal: typeof countersign.CountersignError, check: () => unknown) {
  try {
    say("verified", check());
  } catch (error) {
    if (!(error instanceof refusal)) throw error;
    say("refused");
  }
}

const jobs: Record<string, () => Promise<void>> = {
  async ask() {
    const review = job.review ? ({ kind: "review", editable: true } as const) : {};
    const escalate = job.escalate_to && [{ role: job.escalate_to, timeoutMs: 3600_000 }];
    for (let i = 0; i < times; i++) {
      const approval = await cs.ask(job.title, {
        content: parse(job.content),
        key,
        timeoutMs: job.timeout_ms,
        escalate,
        dataSubject: job.about,
        ...review,
      });
      say("acted", stringify(approval.content));
    }
  },
  async gate() {
    const refund = (args: { order: bigint; amount: number }, { proof }: countersign.Approval) => {
      if (typeof args.amount !== "number") throw new TypeError("the amount is not a number");
      say("acted", stringify(args));
      if (proof) say("proof", proof);
    };
    const act = cs.gate(action, refund, { dataSubjectFrom: job.about });
    for (let i = 0; i < times; i++) await act(parse(job.content) as Parameters<typeof act>[0], { key });
  },
  async send() {
    say("sent", (await cs.send("customer", job.text, { platform: "hook", key, dataSubject: job.about })).text);
  },
  async step() {
    const plan = (candidate: string) => [inOrder(candidate, { candidate, usage: { request: 1 } })];
    await cs.runStep({
      budget: "team",
      task: "report",
      key,
      propose: (setback) => plan(setback ? "large" : "small"),
      run({ candidate }) {
        say("ran", candidate);
        if (candidate === "small") throw new ExecutionFailed("it failed", { usage: { request: 1 } });
        return { request: 1 };
      },
    });
    say("completed");
  },
  async follow() {
    const events = cs.events(job.filter, { after: job.cursor });
    await events.connect();
    say("ready");
    let left = times;
    for await (const event of events) {
      say("event", event.subject);
      left--;
      if (!left) break;
    }
    say("cursor", events.cursor);
  },
  async callback() {
    verified(countersign.InvalidCallback, () => verifyCallback(job.body, job.headers, job.secret).data.id);
  },
  async verify() {
    const keys = await cs.api.jwks();
    verified(countersign.InvalidProof, () => stringify(verifyProof(job.proof, keys, { action, ruleset: job.ruleset }).content));
  },
  async redeem() {
    say("acted", stringify((await cs.redeem(job.proof, { action })).content));
  },
  async get() {
    for (const id of job.ids) await cs.api.approvalGet({ id }).then((request) => say("digest", digest(request)), report);
  },
};

await jobs[job.do]!().catch(report);
