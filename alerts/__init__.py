"""What people read: pages, the report, comparisons and dashboards. Plain values in, messages out."""
