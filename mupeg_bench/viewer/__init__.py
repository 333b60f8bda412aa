"""A static page that plays a split's scenes."""
