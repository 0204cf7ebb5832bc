"""The report on seven days: its values, its wording, its charts and its HTML."""
