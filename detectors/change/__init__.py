"""Sequential tests for change. docs/statistics.md gives the method and its guarantee.

Users' pickles of a `PairedDetector` name its parts by module and class, so those names must stay.
"""
