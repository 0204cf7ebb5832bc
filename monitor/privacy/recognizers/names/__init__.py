"""People's names, which have no shape to be found by."""
