"""The tracker and recogniser that are made for overlapping people."""
