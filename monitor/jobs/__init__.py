"""The three jobs. They meet only in the database."""
