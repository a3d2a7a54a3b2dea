# promtool test rules alerts_test.yaml
rule_files: [alerts.yaml]
tests:
  - name: a healthy system raises nothing
    interval: 1m
    input_series:
      - {series: 'up{job="countersign",instance="a"}', values: 1x40}
      - {series: 'countersign_ready{service="approval",instance="a"}', values: 0 0 1x38}
      - {series: countersign_deliveries_unknown, values: 0x40}
      - {series: 'countersign_platform_state{platform="mail",state="ready"}', values: 1x9 0x4 1x25}
      - {series: 'countersign_platform_state{platform="mail",state="resting"}', values: 0x9 1x4 0x25}
      - {series: 'countersign_platform_state{platform="mail",state="stopped"}', values: 0x40}
      - {series: countersign_deliveries_unsent, values: 0 2x9 0 2x9 0 2x9 0 2x6}
      - {series: countersign_oldest_waiting_seconds, values: 0+60x40}
      - {series: 'countersign_budget_spent{budget="team",instance="a"}', values: 160x40}
      - {series: 'countersign_budget_unknown{budget="team",instance="a"}', values: 15x40}
      - {series: 'countersign_budget_total{budget="team",instance="a"}', values: 200x40}
      - {series: 'countersign_budget_spent{budget="team",instance="b"}', values: 160x40}
      - {series: 'countersign_budget_unknown{budget="team",instance="b"}', values: 15x40}
      - {series: 'countersign_budget_total{budget="team",instance="b"}', values: 200x40}
      - {series: 'countersign_budget_spent{budget="no-total",instance="a"}', values: 900x40}
      - {series: 'countersign_budget_unknown{budget="no-total",instance="a"}', values: 300x40}
      - {series: 'countersign_relay_lag_seconds{service="approval",instance="a"}', values: 0x40}
      - {series: 'countersign_relay_lag_seconds{service="approval",instance="b"}', values: 0+60x40}
      - {series: 'countersign_timer_overdue_seconds{service="notifier"}', values: 90x40}
      - {series: 'countersign_expiry_lateness_seconds_bucket{le="1"}', values: 0+5x40}
      - {series: 'countersign_expiry_lateness_seconds_bucket{le="+Inf"}', values: 0+5x40}
      - {series: 'countersign_commands_total{code="ok"}', values: 0+1000x40}
      - {series: 'countersign_commands_total{code="unavailable"}', values: 0+1x40}
      - {series: 'countersign_commands_total{code="rate_limited"}', values: 7x40}
    promql_expr_test:
      - {expr: 'max_over_time(ALERTS{alertstate="firing"}[40m])', eval_time: 40m, exp_samples: []}

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - {series: 'up{job="countersign",instance="a"}', values: 0x20}
      - {series: 'countersign_ready{service="approval",instance="b"}', values: 0x20}
      - {series: 'countersign_ready{service="delivery",instance="a"}', values: 1 stale}
      - {series: 'countersign_ready{service="identity",instance="c"}', values: 1x20}
      - {series: countersign_deliveries_unknown, values: 1x20}
      - {series: countersign_deliveries_unsent, values: 3x20}
      - {series: 'countersign_platform_state{platform="mail",state="stopped"}', values: 1x20}
      - {series: 'countersign_platform_state{platform="chat",state="down"}', values: 1x7 0x4 1x7}
      - {series: 'countersign_platform_state{platform="chat",state="resting"}', values: 0x7 1x4 0x7}
      - {series: countersign_oldest_waiting_seconds, values: 14000+60x20}
      - {series: 'countersign_budget_spent{budget="team",instance="a"}', values: 160x20}
      - {series: 'countersign_budget_unknown{budget="team",instance="a"}', values: 25x20}
      - {series: 'countersign_budget_total{budget="team",instance="a"}', values: 200x20}
      - {series: 'countersign_relay_lag_seconds{service="approval"}', values: 0+60x20}
      - {series: 'countersign_timer_overdue_seconds{service="approval"}', values: 0+60x20}
      - {series: 'countersign_expiry_lateness_seconds_bucket{le="2.5"}', values: 0x20}
      - {series: 'countersign_expiry_lateness_seconds_bucket{le="10"}', values: 0+5x20}
      - {series: 'countersign_expiry_lateness_seconds_bucket{le="+Inf"}', values: 0+5x20}
      - {series: 'countersign_commands_total{code="ok"}', values: 0+100x20}
      - {series: 'countersign_commands_total{code="unavailable"}', values: 0+5x20}
      - {series: 'countersign_commands_total{code="rate_limited"}', values: 0+90000x20}
    promql_expr_test:
      - expr: count by (alertname, service) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - {value: 1, labels: '{alertname="CountersignDown"}'}
          - {value: 1, labels: '{alertname="CountersignServiceUnready",service="approval"}'}
          - {value: 1, labels: '{alertname="CountersignServiceUnready",service="delivery"}'}
          - {value: 1, labels: '{alertname="CountersignReplicaUnready",service="approval"}'}
          - {value: 1, labels: '{alertname="CountersignUnknownDelivery"}'}
          - {value: 1, labels: '{alertname="CountersignPlatformStopped"}'}
          - {value: 1, labels: '{alertname="CountersignPlatformUnready"}'}
          - {value: 1, labels: '{alertname="CountersignMessagesNotLeaving"}'}
          - {value: 1, labels: '{alertname="CountersignRequestWaitsLong"}'}
          - {value: 1, labels: '{alertname="CountersignBudgetNearlyUsed"}'}
          - {value: 1, labels: '{alertname="CountersignBudgetUnknownCalls"}'}
          - {value: 1, labels: '{alertname="CountersignRelayLags",service="approval"}'}
          - {value: 1, labels: '{alertname="CountersignTimersStuck",service="approval"}'}
          - {value: 1, labels: '{alertname="CountersignExpiriesLate"}'}
          - {value: 1, labels: '{alertname="CountersignCommandsFail"}'}
          - {value: 1, labels: '{alertname="CountersignRefusesWork"}'}

  - name: silence raises an alert
    interval: 1m
    input_series: []
    alert_rule_test:
      - alertname: CountersignAbsent
        eval_time: 3m
        exp_alerts:
          - {exp_labels: {severity: critical}, exp_annotations: {summary: No process reports.}}

  - name: a node near its limit raises an alert
    interval: 1m
    input_series:
      - {series: 'countersign_node_store_bytes{node="node1"}', values: 81x10}
      - {series: 'countersign_node_store_limit_bytes{node="node1"}', values: 100x10}
      - {series: 'countersign_node_store_bytes{node="node2"}', values: 79x10}
      - {series: 'countersign_node_store_limit_bytes{node="node2"}', values: 100x10}
    alert_rule_test:
      - alertname: CountersignNodeNearlyFull
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, node: node1}
            exp_annotations: {summary: "NATS node node1 is near its max_file_store, at which it refuses writes."}

  - name: a compaction that keeps failing raises an alert, and a server without retention raises none
    interval: 1m
    input_series:
      - {series: 'countersign_retention_last_success_timestamp_seconds{instance="failing"}', values: 60x400}
      - {series: 'countersign_retention_last_success_timestamp_seconds{instance="well"}', values: 60+60x400}
      - {series: 'countersign_retention_last_success_timestamp_seconds{instance="off"}', values: 0x400}
    alert_rule_test:
      - alertname: CountersignRetentionFails
        eval_time: 370m
        exp_alerts:
          - exp_labels: {severity: warning, instance: failing}
            exp_annotations: {summary: "A compaction has been due for six hours, so erased or old records are still on the disk. See the log."}
