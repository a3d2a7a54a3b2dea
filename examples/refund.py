"""A refund with tiers, a proof and a customer reply: python3 refund.py ORDER AMOUNT CUSTOMER"""

import os
import sys

from countersign import Approval, Countersign

cs, payments = Countersign(), Countersign(token=os.environ["PAYMENTS_TOKEN"])


@cs.gate("refund")  # The tiers are in payments/rules.yaml.
def refund(approval: Approval, order: str, amount: float, currency: str = "EUR") -> str:
    paid = payments.redeem(approval.proof, action="refund")["content"]  # A real payments service does this itself.
    return f"We have refunded {paid['amount']} {paid['currency']} for order {paid['order']}."


print(cs.send(sys.argv[3], refund(sys.argv[1], float(sys.argv[2])))["text"])
