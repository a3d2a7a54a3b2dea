"""Does one job of the conformance scenarios: driver.py sync|async JOB

deploy/e2e/conformance/job_test.go describes the jobs and what a driver prints.
"""

import asyncio
import contextlib
import inspect
import json
import sys

import countersign
from countersign import Approval, AsyncCountersign, Countersign, Try, dumps, in_order, loads
from countersign._transport import block

BLOCKING, job = sys.argv[1] == "sync", json.loads(sys.argv[2])
cs = Countersign() if BLOCKING else AsyncCountersign()
OUTCOMES = {
    countersign.Rejected: "rejected",
    countersign.ChangesRequested: "changes_requested",
    countersign.Cancelled: "cancelled",
}


def say(*words):
    print(*words, flush=True)


async def result(value):
    return await value if inspect.isawaitable(value) else value


def report(error):
    print(repr(error), file=sys.stderr)
    fallback = "not_approved" if isinstance(error, countersign.NotApproved) else "other"
    kind = OUTCOMES.get(type(error)) or getattr(type(error), "code", "") or fallback
    say(f"failed {kind} {getattr(error, 'reason', '')}".strip())


async def ask():
    options = {"kind": "review", "editable": True} if job.get("review") else {}
    options["data_subject"] = job.get("about")
    if "timeout_ms" in job:
        options["timeout"] = job["timeout_ms"] / 1000
    if "escalate_to" in job:
        options["escalate"] = [{"role": job["escalate_to"], "timeout": 3600}]
    for _ in range(job.get("times", 1)):
        approval = await result(cs.ask(job["title"], content=loads(job["content"]), key=job.get("key"), **options))
        say("acted", dumps(approval.content))


async def gate():
    def act(approval: Approval, order: int, amount: float):
        assert isinstance(amount, float)
        say("acted", dumps({"order": order, "amount": amount}))
        if approval.proof:
            say("proof", approval.proof)

    async def act_later(approval: Approval, order: int, amount: float):
        act(approval, order, amount)

    gated = cs.gate(job["action"], data_subject_from=job.get("about"))(act if BLOCKING else act_later)
    for _ in range(job.get("times", 1)):
        with countersign.call_key(job["key"]) if "key" in job else contextlib.nullcontext():
            await result(gated(**loads(job["content"])))


async def send():
    sent = await result(cs.send("customer", job["text"], platform="hook", key=job.get("key"), data_subject=job.get("about")))
    say("sent", sent["text"])


async def step():
    def propose(setback):
        candidate = "large" if setback else "small"
        return [in_order(candidate, Try(candidate, {"request": 1}))]

    def run(node):
        say("ran", node["candidate"])
        if node["candidate"] == "small":
            raise countersign.ExecutionFailed(usage={"request": 1})
        return {"request": 1}

    await result(cs.run_step(budget="team", task="report", propose=propose, run=run, key=job.get("key")))
    say("completed")


async def follow():
    async with contextlib.AsyncExitStack() as stack:
        events = cs.events(job["filter"], after=job.get("cursor"))
        await result(stack.enter_context(events) if BLOCKING else stack.enter_async_context(events))
        say("ready")
        for _ in range(job["times"]):
            say("event", (next(events) if BLOCKING else await anext(events))["subject"])
        say("cursor", events.cursor)


async def callback():
    try:
        say("verified", countersign.verify_callback(job["body"], job["headers"], job["secret"])["data"]["id"])
    except countersign.InvalidCallback:
        say("refused")


async def verify():
    keys = await result(cs.api.jwks())
    try:
        say("verified", dumps(countersign.verify_proof(job["proof"], keys, action=job["action"], ruleset=job["ruleset"]).content))
    except countersign.InvalidProof:
        say("refused")


async def redeem():
    say("acted", dumps((await result(cs.redeem(job["proof"], action=job["action"])))["content"]))


async def get():
    for id in job["ids"]:
        try:
            say("digest", countersign.digest(await result(cs.api.approval_get(id))))
        except countersign.CountersignError as error:
            report(error)


try:
    (block if BLOCKING else asyncio.run)(globals()[job["do"]]())
except KeyboardInterrupt:
    say("interrupted")
except countersign.CountersignError as error:
    report(error)
