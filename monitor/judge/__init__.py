"""A model that answers what rules cannot decide."""
