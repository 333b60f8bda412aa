"""Makes editions whose simulated people walk through a place together, and are filmed at once."""
