"""When, and on which replica, each job runs."""
