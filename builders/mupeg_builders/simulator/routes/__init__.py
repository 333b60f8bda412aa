"""Plans where and when people walk: alone, in pairs, and in a street that they share."""
