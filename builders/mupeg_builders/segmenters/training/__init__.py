"""Trains the person-mask network on simulated people."""
