"""The body shapes of the providers' APIs."""
