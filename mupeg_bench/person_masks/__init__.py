"""Finds the person in footage from a fixed camera, with a small network."""
