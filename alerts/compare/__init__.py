"""What `driftpanel compare` found: its values, its wording and its HTML."""
