"""Scripts that make the files in `assets/`. They need the `author` extra."""
