# For `promtool test rules`. In each case one series should fire the alert, and its healthy twin should not.
rule_files: [../millrace/files/alerts.yaml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - { series: 'millrace_ledger_events{datasource="bad",state="lost"}', values: 0 0 7+0x30 }
      - { series: 'millrace_ledger_events{datasource="good",state="lost"}', values: 0+0x32 }
      - { series: 'millrace_freshness_seconds{datasource="bad"}', values: 0+60x32 }
      - { series: 'millrace_freshness_seconds{datasource="good"}', values: 20+0x32 }
      - { series: 'millrace_freshness_seconds{datasource="overdue"}', values: 0+60x32 }
      - { series: 'millrace_live_replicas{datasource="bad"}', values: 0+0x32 }
      - { series: 'millrace_live_replicas{datasource="restarting"}', values: 1+0x27 0+0x4 }
      - { series: 'millrace_realtime_lag_seconds{pod="bad"}', values: 0+10x32 }
      - { series: 'millrace_realtime_lag_seconds{pod="starting"}', values: 0+0x27 60+0x4 }
      - { series: 'millrace_realtime_handoff_seconds{datasource="bad"}', values: 0+60x32 }
      - { series: 'millrace_realtime_handoff_seconds{datasource="good"}', values: 0+0x26 0+60x5 }
      - { series: 'millrace_realtime_queries_total{namespace="bad",outcome="ok"}', values: 0+100x32 }
      - { series: 'millrace_realtime_queries_total{namespace="bad",outcome="failed"}', values: 0+20x32 }
      - { series: 'millrace_realtime_queries_total{namespace="good",outcome="ok"}', values: 0+100x32 }
      - { series: 'millrace_realtime_queries_total{namespace="good",outcome="failed"}', values: 0+1x32 }
      - { series: 'millrace_lag{datasource="bad",stage="parser"}', values: 200000+1000x32 }
      - { series: 'millrace_lag{datasource="catching-up",stage="parser"}', values: 900000-1000x32 }
      - { series: 'millrace_ledger_events{datasource="bad",state="read"}', values: 0+6000x32 }
      - { series: 'millrace_ledger_events{datasource="good",state="read"}', values: 0+6000x32 }
      - { series: 'millrace_rejects_total{datasource="bad",reason="timestamp"}', values: 0+600x32 }
      - { series: 'millrace_rejects_total{datasource="good",reason="timestamp"}', values: 0+6x32 }
      - { series: 'millrace_problems{service="writer"}', values: 1+0x32 }
      - { series: 'millrace_problems{service="parser"}', values: 0+0x26 1+0x5 }
      - { series: 'up{job="millrace",namespace="good",service="connector"}', values: 1+0x32 }
      - { series: 'up{job="millrace",namespace="good",service="parser"}', values: 1+0x32 }
      - { series: 'up{job="millrace",namespace="good",service="rollup"}', values: 1+0x32 }
      - { series: 'up{job="millrace",namespace="good",service="writer"}', values: 1+0x32 }
      - { series: 'up{job="millrace",namespace="good",service="realtime"}', values: 1+0x32 }
      - { series: 'up{job="millrace",namespace="good",service="control"}', values: 1+0x32 }
      - { series: 'up{job="millrace",namespace="bad",service="connector"}', values: 1+0x32 }
      - { series: 'up{job="millrace",namespace="bad",service="parser"}', values: 1+0x32 }
      - { series: 'up{job="millrace",namespace="bad",service="rollup"}', values: 1+0x32 }
      - { series: 'up{job="millrace",namespace="bad",service="writer"}', values: 1+0x32 }
      - { series: 'up{job="millrace",namespace="bad",service="control"}', values: 1+0x32 }
    alert_rule_test:
      - eval_time: 30m
        alertname: MillraceEventsLost
        exp_alerts:
          - exp_labels: { datasource: bad, severity: critical }
            exp_annotations: { summary: The ledger of bad does not balance. }
      - eval_time: 30m
        alertname: MillraceNotPublishing
        exp_alerts:
          - exp_labels: { datasource: bad, severity: critical }
            exp_annotations: { summary: "bad has events in flight, and is 15 minutes late in publishing them." }
          - exp_labels: { datasource: overdue, severity: critical }
            exp_annotations: { summary: "overdue has events in flight, and is 15 minutes late in publishing them." }
      - eval_time: 30m
        alertname: MillraceNoLiveReplica
        exp_alerts:
          - exp_labels: { datasource: bad, severity: warning }
            exp_annotations: { summary: "No realtime replica holds bad, so queries see only its published rows." }
      - eval_time: 30m
        alertname: MillraceLiveReplicaBehind
        exp_alerts:
          - exp_labels: { pod: bad, severity: warning }
            exp_annotations: { summary: bad has been over 30 seconds behind its topics for 5 minutes. }
      - eval_time: 30m
        alertname: MillraceHandOffSlow
        exp_alerts:
          - exp_labels: { datasource: bad, severity: warning }
            exp_annotations: { summary: Druid has not taken over a segment of bad that was published 10 minutes ago. }
      - eval_time: 30m
        alertname: MillraceLiveQueriesFailing
        exp_alerts:
          - exp_labels: { namespace: bad, severity: critical }
            exp_annotations: { summary: Over 5% of Druid's queries of live rows fail. }
      - eval_time: 30m
        alertname: MillraceFallingBehind
        exp_alerts:
          - exp_labels: { datasource: bad, severity: warning }
            exp_annotations: { summary: bad is produced to faster than it is read. }
      - eval_time: 30m
        alertname: MillraceRejectingEvents
        exp_alerts:
          - exp_labels: { datasource: bad, severity: warning }
            exp_annotations: { summary: Over 1% of the events of bad are rejected. }
      - eval_time: 30m
        alertname: MillraceProblem
        exp_alerts:
          - exp_labels: { service: writer, severity: warning }
            exp_annotations: { summary: writer has reported a problem for 10 minutes. }
      - eval_time: 30m
        alertname: MillraceServiceDown
        exp_alerts:
          - exp_labels: { namespace: bad, severity: critical }
            exp_annotations: { summary: One of the six services has no replica that answers. }
