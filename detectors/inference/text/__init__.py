"""From the text of a turn to its clauses, and the grammar that every reader shares."""
