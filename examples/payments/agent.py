"""An agent that cannot pay by itself: python3 agent.py PAYMENTS_URL ORDER AMOUNT

It asks Countersign for the action refund, and passes the proof to the payments service. It makes
each call once. To keep waiting while the server restarts, use the call function of ../refund.py.
"""

import json
import os
import sys
import urllib.error
import urllib.request
import uuid
from typing import Any

URL = os.environ.get("COUNTERSIGN_URL", "http://127.0.0.1:8420").rstrip("/")
TOKEN = os.environ.get("COUNTERSIGN_TOKEN", "").strip()


def countersign(path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
    request = urllib.request.Request(URL + path, json.dumps(body).encode() if body else None)
    request.add_unredirected_header("Authorization", "Bearer " + TOKEN)
    with urllib.request.urlopen(request, timeout=40) as response:
        return json.load(response)


def refund(payments_url: str, order: str, amount: float) -> str:
    # The agent gives only the arguments. The rule set chooses the title and the approvers.
    request = countersign("/v1/approvals", {"action": "refund", "content": {"order": order, "amount": amount, "currency": "EUR"}})
    if request["state"] == "pending":
        print(f"Request {request['id']} is waiting for the role {request['role']}.", file=sys.stderr)
    while request["state"] == "pending" or "escalated_to" in request:
        request = countersign(f"/v1/approvals/{request.get('escalated_to', request['id'])}?wait_ms=25000")
    result = countersign(f"/v1/approvals/{request['id']}/resume", {"key": str(uuid.uuid4())})
    if result["outcome"] != "approved":
        sys.exit(f"The refund was not approved: {result['outcome']}")
    with urllib.request.urlopen(payments_url, json.dumps({"proof": result["proof"]}).encode(), timeout=40) as response:
        return response.read().decode()


if __name__ == "__main__":
    if len(sys.argv) != 4 or not TOKEN:
        sys.exit("usage: COUNTERSIGN_TOKEN=... python3 agent.py PAYMENTS_URL ORDER AMOUNT")
    try:
        print(refund(sys.argv[1], sys.argv[2], float(sys.argv[3])), end="")
    except urllib.error.HTTPError as error:
        sys.exit(f"The refund failed: {error.read().decode().strip()}")
    except (OSError, ValueError) as error:
        sys.exit(f"The refund failed: {error}")
