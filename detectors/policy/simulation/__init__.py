"""An invented provider and invented logs to run the real policy against, for `plan` and the benchmarks."""
