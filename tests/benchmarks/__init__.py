"""Timings. They are scripts, not tests: `docs/performance.md` says how to run each."""
