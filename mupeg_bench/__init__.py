"""Loads the benchmark's editions."""
