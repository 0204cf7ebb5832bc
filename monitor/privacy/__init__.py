"""Keeps personal data and secrets out of everything that is stored or sent."""
