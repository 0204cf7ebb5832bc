"""The jobs and the chores. They meet only in the database."""
