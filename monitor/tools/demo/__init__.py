"""The demo: the daemon against a stand-in provider that answers with recorded replies."""
