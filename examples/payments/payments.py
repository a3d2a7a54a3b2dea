"""A payments service that refunds only what Countersign has approved: python3 payments.py PORT

It needs COUNTERSIGN_TOKEN to be the token of a principal among the refund's redeemers.
"""

import json
import os
import sys
import urllib.error
import urllib.request
import uuid
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

URL = os.environ.get("COUNTERSIGN_URL", "http://127.0.0.1:8420").rstrip("/")
TOKEN = os.environ.get("COUNTERSIGN_TOKEN", "").strip()
MAX_BODY = 64 * 1024


def redeem(proof: str) -> dict[str, Any]:
    """Use up a proof, and return the arguments that were approved."""
    body = {"proof": proof, "key": str(uuid.uuid4()), "action": "refund", "ruleset": "shop"}
    request = urllib.request.Request(URL + "/v1/proofs/redeem", json.dumps(body).encode())
    request.add_unredirected_header("Authorization", "Bearer " + TOKEN)
    with urllib.request.urlopen(request, timeout=15) as response:
        return json.load(response, parse_float=Decimal)["content"]


class Payments(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        try:
            length = int(self.headers.get("Content-Length", 0))
            proof = json.loads(self.rfile.read(length) if 0 <= length <= MAX_BODY else "")["proof"]
        except (ValueError, KeyError, TypeError):
            return self.answer(403, "Refused: a refund needs a proof.")
        try:
            refund = redeem(proof)
        except OSError as error:
            if isinstance(error, urllib.error.HTTPError) and error.code < 500:
                return self.answer(403, f"Refused: {json.load(error)['detail']}")
            return self.answer(503, f"Not paid, because Countersign did not answer: {error}")
        # Pay here. Every value comes from the proof, and none from the rest of the agent's call.
        self.answer(200, f"Paid {refund['amount']} {refund['currency']} for order {refund['order']}.")

    def answer(self, status: int, text: str) -> None:
        print(text, flush=True)
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode() + b"\n")


if __name__ == "__main__":
    if len(sys.argv) != 2 or not sys.argv[1].isdigit() or not TOKEN:
        sys.exit("usage: COUNTERSIGN_TOKEN=... python3 payments.py PORT")
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Payments)
    print(f"Listening at http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
