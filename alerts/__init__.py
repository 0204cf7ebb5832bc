"""What people read: Slack, Grafana and the HTML report. Plain values in, messages out."""
