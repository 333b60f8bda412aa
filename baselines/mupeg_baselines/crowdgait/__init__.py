"""The tracker and recogniser that are made for overlapping people."""

from mupeg_bench.extras import require

require("torch", "torch", "safetensors")
