"""Measurements that the docs report. Each module is a command: python -m benchmarks.NAME."""
