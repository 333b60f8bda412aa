"""`mupeg identify`: tracks the people in a user's own clip, and names those whom it knows."""
