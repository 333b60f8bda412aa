"""Scores submissions against a truth folder."""
