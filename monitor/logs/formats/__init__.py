"""From one parsed log record to an exchange, whichever tool wrote it."""
