"""Each edition's recipe, pairing tables, truth, digests and leaderboard entries."""
