"""Where walks come from. A new source is one file here and one line in `registry`."""
