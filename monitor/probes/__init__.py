"""Making probes of logged requests, and replaying and scoring them."""
