groups:
  - name: millrace
    rules:
      - alert: MillraceEventsLost
        expr: max by (namespace, datasource) (millrace_ledger_events{state="lost"}) != 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The ledger of {{ $labels.datasource }} does not balance.
      - alert: MillraceNotPublishing
        expr: max by (namespace, datasource) (millrace_freshness_seconds) > 900
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.datasource }} has events in flight, and is 15 minutes late in publishing them."
      - alert: MillraceFallingBehind
        expr: >-
          max by (namespace, datasource) (millrace_lag{stage="parser"}) > 100000
          and max by (namespace, datasource) (deriv(millrace_lag{stage="parser"}[10m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.datasource }} is produced to faster than it is read."
      - alert: MillraceRejectingEvents
        expr: >-
          sum by (namespace, datasource) (rate(millrace_rejects_total[10m]))
          > 0.01 * max by (namespace, datasource) (deriv(millrace_ledger_events{state="read"}[10m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over 1% of the events of {{ $labels.datasource }} are rejected.
      - alert: MillraceNoLiveReplica
        expr: max by (namespace, datasource) (millrace_live_replicas) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: No realtime replica holds {{ $labels.datasource }}, so queries see only its published rows.
      - alert: MillraceLiveReplicaBehind
        expr: max by (namespace, pod) (millrace_realtime_lag_seconds) > 30
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.pod }} has been over 30 seconds behind its topics for 5 minutes."
      - alert: MillraceHandOffSlow
        expr: max by (namespace, datasource) (millrace_realtime_handoff_seconds) > 600
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: Druid has not taken over a segment of {{ $labels.datasource }} that was published 10 minutes ago.
      - alert: MillraceLiveQueriesFailing
        expr: >-
          sum by (namespace) (rate(millrace_realtime_queries_total{outcome="failed"}[10m]))
          > 0.05 * sum by (namespace) (rate(millrace_realtime_queries_total[10m]))
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Over 5% of Druid's queries of live rows fail.
      - alert: MillraceProblem
        expr: max by (namespace, service) (millrace_problems) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.service }} has reported a problem for 10 minutes."
      - alert: MillraceServiceDown
        expr: >-
          sum by (namespace) (max by (namespace, service) (up{job="millrace"})) < 6
          or absent(up{job="millrace"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: One of the six services has no replica that answers.
