"""An invented provider and invented logs, to run the real policy against. `plan` and the benchmarks use it."""
