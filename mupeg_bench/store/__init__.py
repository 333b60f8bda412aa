"""The stored form of an edition, as docs/format.md describes it."""
