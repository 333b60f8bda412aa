"""The bundled methods."""
