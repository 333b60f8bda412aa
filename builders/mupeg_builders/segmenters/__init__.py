"""Segmentation, the paper's second step. A new segmenter is one file and one `registry` line."""
