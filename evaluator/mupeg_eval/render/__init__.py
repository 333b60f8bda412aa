"""Reports as text and as plots."""
