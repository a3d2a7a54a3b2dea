# This file uses every key of the configuration, and every value of a key that has a fixed set.
# It is only parsed: nothing connects to these addresses, and the secrets are placeholders.
data: /var/lib/countersign
http: 127.0.0.1:8420
nats: 127.0.0.1:4222
nats_url: tls://nats.example.com:4222
metrics: 127.0.0.1:9420
tls_cert: cert.pem
tls_key: key.pem
tls_ca: ca.pem
public_url: https://approvals.example.com
mcp_internal: [agent]
only: [identity, approval, delivery, replanner, notifier, gateway]
replicas: 3
max_pending_approvals: 1000
max_sessions: 1000
run_idle_timeout: 2h
retention: 90d
agent_capacity_percent: 25
max_open_drafts: 1000
rate_limit: 100
storage_limit: 1000000
disk_reserve: 1000000
log_level: debug

platforms:
  local: {type: local, role: ops, slot: channel}
  mail:
    type: smtp
    host: smtp.example.com
    port: 587
    tls: starttls
    from: Desk <desk@example.com>
    username: desk
    password: placeholder
    ca_file: ca.pem
    role: support
    team: support
    quorum: 2
    send_timeout: 90s
    auto_send_min_delay: 1d12h
    send_by: 2d
    concurrency: 3
    rate: 30/m
    rest: 10s
    slot: thread
    baseline_gate: false
    allowed_channels: ["*@example.com"]
    blocked_channels: [board@example.com]
  secure-mail: {type: smtp, host: smtp.example.com, tls: tls, from: desk@example.com}
  oauth-mail:
    type: smtp
    host: smtp.example.com
    from: desk@example.com
    username: desk@example.com
    oauth:
      token_url: https://login.example.com/token
      client_id: placeholder
      client_secret: placeholder
      scopes: [mail]
      refresh_token: placeholder
  plain-mail: {type: smtp, host: localhost, tls: none, from: desk@example.com}
  slack: {type: slack, token: placeholder, app_token: xapp-placeholder, api_url: "https://slack.example.com/api"}
  hook: {type: webhook, url: "https://hook.example.com/in", secret: cGxhY2Vob2xkZXIgcGxhY2Vob2xkZXIgcGxhY2Vob2xkZXI=, ca_file: ca.pem}
  bot: {type: external, carries: [cc, attachments]}

internal:
  platform: mail
  channel: ops@example.com
  verified: true
  roles:
    finance: {platform: hook, channel: finance, verified: true}
  teams:
    support: {platform: hook, channel: support, verified: true}

baseline:
  url: https://crm.example.com/baseline
  token: placeholder
  timeout: 3s

callbacks:
  billing:
    url: https://billing.example.com/in
    secret: cGxhY2Vob2xkZXIgcGxhY2Vob2xkZXIgcGxhY2Vob2xkZXI=
    ca_file: ca.pem
    callers: [agent]
    role: finance
    quorum: 2

providers:
  anthropic: {api: anthropic, url: "https://api.example.com", key: placeholder}
  openai: {api: openai, url: "https://eu.example.com/v1", key: placeholder, modes: [eu], ca_file: ca.pem}

sso:
  issuer: https://id.example.com
  client_id: countersign
  client_secret: placeholder
  scopes: [profile, email, groups]
  ca_file: ca.pem
  label: Example ID
  groups_claim: groups
  login_for: 4h
  recent_for: 3d
  required: true
  add_people: false
  groups:
    Finance approvers: {kind: operator, roles: [finance], teams: [finance]}
  subjects:
    "104523": {kind: admin}
