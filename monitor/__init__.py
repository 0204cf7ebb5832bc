"""The daemon and its commands: everything that reads, stores, schedules or sends."""
