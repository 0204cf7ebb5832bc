"""Each module finds one family of values in normalised text. Every pattern here takes linear time."""
