"""Person views: each track cut into frames of a fixed shape, and served as windows."""
