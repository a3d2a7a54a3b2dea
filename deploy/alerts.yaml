# Prometheus alert rules for the processes of the scrape job "countersign". docs/monitoring.md
# says what each metric means. To test a change: promtool test rules alerts_test.yaml
groups:
  - name: countersign
    rules:
      - alert: CountersignDown
        expr: up{job="countersign"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped."

      - alert: CountersignAbsent
        expr: absent(countersign_ready)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No process reports.

      - alert: CountersignServiceUnready
        # The second condition covers a service that has no running process.
        expr: >-
          max by (service) (countersign_ready) == 0
          or max by (service) (last_over_time(countersign_ready[1d])) unless on (service) countersign_ready
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No replica of {{ $labels.service }} is ready. /readyz says why."

      - alert: CountersignReplicaUnready
        expr: countersign_ready == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.service }} on {{ $labels.instance }} is not ready. Its /readyz says why."

      - alert: CountersignUnknownDelivery
        expr: max(countersign_deliveries_unknown) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A message may have been sent. Reconcile or abandon it.

      - alert: CountersignPlatformStopped
        expr: max by (platform) (countersign_platform_state{state="stopped"}) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Nothing is sent on {{ $labels.platform }} until a person resumes it. 'countersign platform list' says why."

      - alert: CountersignPlatformUnready
        expr: max by (platform) (countersign_platform_state{state=~"down|resting|deferring"}) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The platform {{ $labels.platform }} stays down, resting or deferring. 'countersign platform list' says why."

      - alert: CountersignMessagesNotLeaving
        expr: max(min_over_time(countersign_deliveries_unsent[15m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Approved messages keep waiting to be sent. See Needs attention in the inbox, and the log of delivery.

      - alert: CountersignRequestWaitsLong
        expr: max(countersign_oldest_waiting_seconds) > 4 * 3600
        labels: {severity: warning}
        annotations:
          summary: A request has waited over four hours for a person.

      - alert: CountersignBudgetNearlyUsed
        # Deposits in flight are left out, because most of each comes back.
        expr: >-
          max by (budget) (countersign_budget_spent + countersign_budget_unknown)
          > 0.9 * max by (budget) (countersign_budget_total)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The budget {{ $labels.budget }} has used over 90% of its total."

      - alert: CountersignBudgetUnknownCalls
        # Each interrupted call is unknown, so a few of them are normal.
        expr: max by (budget) (countersign_budget_unknown) > 0.1 * max by (budget) (countersign_budget_total)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Calls of unknown cost take up over 10% of the total of the budget {{ $labels.budget }}. Reconcile them."

      - alert: CountersignRelayLags
        # The alert stays quiet while the relay of at least one replica keeps up.
        expr: min by (service) (countersign_relay_lag_seconds) > 30
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The events and work messages of {{ $labels.service }} are not being published."

      - alert: CountersignTimersStuck
        # The notifier's timers also wait on other people's endpoints.
        expr: min by (service) (countersign_timer_overdue_seconds{service!="notifier"}) > 30
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "What falls due in {{ $labels.service }} is not being recorded."

      - alert: CountersignExpiriesLate
        expr: histogram_quantile(0.99, sum by (le) (rate(countersign_expiry_lateness_seconds_bucket[5m]))) > 2.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Requests are being expired seconds after their deadlines.

      - alert: CountersignCommandsFail
        expr: sum(rate(countersign_commands_total{code="unavailable"}[5m])) / sum(rate(countersign_commands_total{code!="rate_limited"}[5m])) > 0.01
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: Over 1% of commands end as unavailable. See the log.

      - alert: CountersignRefusesWork
        expr: sum by (code) (rate(countersign_commands_total{code=~"capacity_exceeded|rate_limited"}[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Calls keep being refused as {{ $labels.code }}."

      - alert: CountersignNodeNearlyFull
        expr: max by (node) (countersign_node_store_bytes / countersign_node_store_limit_bytes) > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "NATS node {{ $labels.node }} is near its max_file_store, at which it refuses writes."

      - alert: CountersignRetentionFails
        expr: time() - (countersign_retention_last_success_timestamp_seconds > 0) > 6 * 3600
        labels: {severity: warning}
        annotations:
          summary: A compaction has been due for six hours, so erased or old records are still on the disk. See the log.
