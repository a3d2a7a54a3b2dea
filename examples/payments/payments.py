"""A payments service that refunds only what Countersign has approved: python3 payments.py PORT

It needs COUNTERSIGN_TOKEN to be the token of a principal among the refund's redeemers.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from countersign import Countersign, CountersignError, Unavailable

cs = Countersign(patience=5)
MAX_BODY = 64 * 1024


class Payments(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        try:
            length = int(self.headers.get("Content-Length", 0))
            proof = json.loads(self.rfile.read(length) if 0 <= length <= MAX_BODY else "")["proof"]
        except (ValueError, KeyError, TypeError):
            return self.answer(403, "Refused: a refund needs a proof.")
        try:
            refund = cs.redeem(proof, action="refund", ruleset="shop")["content"]
        except Unavailable as error:
            return self.answer(503, f"Not paid: {error}")
        except (CountersignError, ValueError) as error:
            return self.answer(403, f"Refused: {error}")
        # Pay here. Every value comes from the proof, and none from the rest of the agent's call.
        self.answer(200, f"Paid {refund['amount']} {refund['currency']} for order {refund['order']}.")

    def answer(self, status: int, text: str) -> None:
        print(text, flush=True)
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.end_headers()
        self.wfile.write(text.encode() + b"\n")


if __name__ == "__main__":
    if len(sys.argv) != 2 or not sys.argv[1].isdigit():
        sys.exit("usage: COUNTERSIGN_TOKEN=... python3 payments.py PORT")
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Payments)
    print(f"Listening at http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
