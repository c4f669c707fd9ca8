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
          summary: "{{ $labels.datasource }} has events in flight, and has published nothing for 15 minutes."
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
      - alert: MillraceProblem
        expr: max by (namespace, service) (millrace_problems) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.service }} has reported a problem for 10 minutes."
      - alert: MillraceServiceDown
        expr: >-
          sum by (namespace) (max by (namespace, service) (up{job="millrace"})) < 5
          or absent(up{job="millrace"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: One of the five services has no replica that answers.
