"""Writes a split in the forms that other tools read, one file a format."""
