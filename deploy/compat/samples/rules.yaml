# This file uses every key of the tool rules.
defaults: {team: ops, role: ops, quorum: 1, timeout: 1h, escalate: [{role: lead, timeout: 2h}]}
rules:
  - allow: [Read, "mcp__docs__*"]
    path: {file_path: ["src/**", "/srv/notes/*.md"]}
  - deny: Bash
    shell: {command: ["rm", "git push *"]}
    reason: Ask a person to run this command
  - ask: Bash
    shell: {command: "git tag"}
    grantable: 1h
  - ask: refund
    args: {amount: "> 1000", order.currency: [EUR, USD]}
    team: finance
    role: finance
    quorum: 2
    timeout: 15m
    escalate: [{role: lead, timeout: 2h}]
  - allow: refund
    args: {amount: "> 0 <= 50"}
    up_to: {sum: amount, max: 200, per: 24h}
  - allow: refund
    args: {amount: "> 0 <= 1"}
    up_to: {count: 10, per: 1h}
actions:
  refund:
    title: "Refund {amount} for order {order.id}"
    description: Return money to a customer.
    schema: {type: object, required: [amount]}
    editable: true
    team: support
    redeemers: [payments]
    proof_ttl: 5m
    data_subject: customer.email
