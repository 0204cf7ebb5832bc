"""The providers' APIs, one module each in apis/, and what they share: chat form, streams and prices."""
