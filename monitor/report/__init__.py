"""The report and the dashboards: from the database to the plain values that `alerts` draws."""
