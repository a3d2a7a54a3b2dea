# This file uses every key of the tool rules.
defaults: {role: ops, quorum: 1, timeout: 1h}
rules:
  - allow: [Read, "mcp__docs__*"]
    path: {file_path: ["src/**", "/srv/notes/*.md"]}
  - deny: Bash
    shell: {command: ["rm", "git push *"]}
    reason: Ask a person to run this command
  - ask: refund
    args: {amount: "> 1000", order.currency: [EUR, USD]}
    role: finance
    quorum: 2
    timeout: 15m
