"""Review: people check a sample of verdicts, to learn how often the scorer is wrong."""
