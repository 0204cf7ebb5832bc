groups:
  - name: driftpanel
    rules:
      # By model and cause, so that a change that breaks twelve routes wakes someone once.
      - alert: DriftpanelRegression
        expr: count by (model, cause) (max by (incident, model, cause) (driftpanel_incident_open{state="open"}))
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.model }} has got worse on {{ $value }} route(s). Cause: {{ $labels.cause }}."
          description: Run `driftpanel incidents` for the figures. Acknowledging or muting ends this alert.
      - alert: DriftpanelCannotSee
        expr: max by (key) (driftpanel_trouble)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "driftpanel has a health alert ({{ $labels.key }}). Run `driftpanel status` for details."
      - alert: DriftpanelDown
        expr: absent(driftpanel_database_up{job="driftpanel"} == 1)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: driftpanel is not running, or cannot reach its database.
      - alert: DriftpanelCannotReachSlack
        expr: max(driftpanel_outbox_pending) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: Messages have waited for Slack for half an hour.
