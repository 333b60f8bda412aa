"""The method of Hofmann, Wolf and Rigoll (VISAPP 2011)."""
