"""From findings to incidents, and from incidents to pages. Mutes and health alerts too."""
