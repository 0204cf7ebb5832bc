"""Each module finds one family of values in plain text. Every pattern here takes linear time."""
