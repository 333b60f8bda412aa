"""Annotated recordings of several people, as the split `street`."""
