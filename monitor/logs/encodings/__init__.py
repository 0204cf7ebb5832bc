"""From a binary message to the JSON that the format reader takes.

Only messages.py is imported at start-up, so that those who log JSON never load Protobuf or Avro.
"""
