"""From findings to incidents, from incidents to pages, and from pages to messages."""
