"""The report's figures: from the database to the plain values that `alerts.report` draws."""
