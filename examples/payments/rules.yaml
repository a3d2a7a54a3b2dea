actions:
  refund:
    title: "Refund {amount} {currency} for order {order}"
    schema:
      type: object
      required: [order, amount, currency]
      additionalProperties: false
      properties: {order: {type: string}, amount: {type: number}, currency: {enum: [EUR]}}
    editable: true
    redeemers: [payments]
rules:
  - {deny: refund, args: {amount: "<= 0"}, reason: A refund must be positive}
  - {allow: refund, args: {amount: "> 0 <= 50"}, up_to: {sum: amount, max: 200, per: 24h}}
  - {ask: refund, args: {amount: "> 50 <= 500"}, role: support}
  - {ask: refund, args: {amount: "> 500"}, role: finance, quorum: 2}
defaults: {role: support}
