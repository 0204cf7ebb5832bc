"""The providers' APIs: their bodies and their prices."""
