"""Sampling Kafka topics."""
