"""Refund an order once a person approves: python3 refund.py ORDER AMOUNT

Copy call and approved into your program. They need only the standard library.
"""

import http.client
import json
import os
import sys
import time
import urllib.error
import urllib.request
import uuid
from typing import Any

URL = os.environ.get("COUNTERSIGN_URL", "http://127.0.0.1:8420").rstrip("/")
PATIENCE = float(os.environ.get("COUNTERSIGN_PATIENCE", "300"))  # how many seconds the server may be unreachable


class NotApproved(Exception):
    """Nothing was released, so do nothing."""


def call(path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
    """Make a call that is safe to repeat, and retry for up to PATIENCE seconds until the server answers."""
    request = urllib.request.Request(URL + path, json.dumps(body).encode() if body else None, {"Content-Type": "application/json"})
    request.add_unredirected_header("Authorization", "Bearer " + os.environ["COUNTERSIGN_TOKEN"].strip())
    give_up = None
    while True:
        try:
            with urllib.request.urlopen(request, timeout=40) as response:
                return json.load(response)
        except (OSError, http.client.HTTPException) as error:
            if isinstance(error, urllib.error.HTTPError) and error.code < 500 and error.code != 429:
                raise NotApproved(error.read().decode().strip()) from error
            if give_up is None:
                give_up = time.monotonic() + PATIENCE
                print(f"Waiting for Countersign at {URL}: {error}", file=sys.stderr)
            if time.monotonic() >= give_up:
                raise NotApproved(f"no answer from {URL}: {error}") from error
        time.sleep(0.5)


def approved(key: str, title: str, content: Any, **terms: Any) -> Any:
    """Return the content that a person approved, which may be an edit, or raise NotApproved.

    The key identifies this action. A program that restarts with the same key joins the same
    request, and gets nothing if the approval was already resumed. The terms are more fields of
    POST /v1/approvals, such as role, quorum, timeout_ms and escalate.
    """
    request = call("/v1/approvals", {**terms, "key": key, "title": title, "content": content, "editable": True})
    if request["state"] == "pending":
        print("To decide: countersign approve --as admin", request["id"], file=sys.stderr)
    while request["state"] == "pending" or "escalated_to" in request:
        request = call(f"/v1/approvals/{request.get('escalated_to', request['id'])}?wait_ms=25000")
    result = call(f"/v1/approvals/{request['id']}/resume", {"key": str(uuid.uuid4())})
    if result["outcome"] != "approved":
        raise NotApproved(f"{result['outcome']}: {result.get('decision', {}).get('comment', 'no reason was given')}")
    return result["content"]


def refund(order: str, amount: str) -> None:
    match approved(f"refund-{order}", "Refund this order?", {"order": order, "amount": amount}):
        case {"order": str(order), "amount": str(amount), **rest} if not rest:
            print(f"Refunded {amount} for order {order}.")
        case _:
            raise NotApproved("the edit is not an order and an amount, both as text")


if __name__ == "__main__":
    if len(sys.argv) != 3 or not os.environ.get("COUNTERSIGN_TOKEN"):
        sys.exit("usage: COUNTERSIGN_TOKEN=... python3 refund.py ORDER AMOUNT")
    try:
        refund(sys.argv[1], sys.argv[2])
    except NotApproved as error:
        sys.exit(f"Not refunded: {error}")
