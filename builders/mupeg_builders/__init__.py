"""Turns single-person walks into editions."""
