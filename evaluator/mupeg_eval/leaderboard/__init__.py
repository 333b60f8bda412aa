"""Entries on disk, their ranking, and the page."""
