"""An agent that cannot pay by itself: python3 agent.py PAYMENTS_URL ORDER AMOUNT"""

import sys

import httpx

from countersign import Approval, Countersign, CountersignError

cs = Countersign()


@cs.gate("refund")  # The agent gives only the arguments. The rule set chooses the title and the approvers.
def refund(approval: Approval, order: str, amount: float, currency: str = "EUR") -> str:
    return httpx.post(sys.argv[1], json={"proof": approval.proof}, timeout=60).raise_for_status().text


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit("usage: COUNTERSIGN_TOKEN=... python3 agent.py PAYMENTS_URL ORDER AMOUNT")
    try:
        print(refund(sys.argv[2], float(sys.argv[3])), end="")
    except (CountersignError, httpx.HTTPError, ValueError) as error:
        sys.exit(f"The refund failed: {error}")
