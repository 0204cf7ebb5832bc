"""From one log record to an exchange, whichever tool wrote it.

Each tool's format is described in known_formats.yaml. fields.py finds a record's parts by it, and builder.py
makes the exchange of them. The providers' own bodies are read in monitor/providers/apis.
"""
