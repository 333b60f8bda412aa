"""The method of the MuPeG paper (Delgado-Escaño et al., Sensors 2020)."""
