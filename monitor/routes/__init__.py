"""Which route an exchange belongs to, its checks, and where its text may go."""
