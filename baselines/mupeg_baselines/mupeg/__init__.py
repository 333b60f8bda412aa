"""The method of the MuPeG paper (Delgado-Escaño et al., Sensors 2020)."""

from mupeg_bench.extras import require

require("torch", "torch", "safetensors")
