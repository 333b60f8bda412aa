"""The gait energy image (Han and Bhanu, 2006): the mean aligned silhouette."""

from mupeg_baselines.templates import template_baseline
from mupeg_bench.views.silhouette import SILHOUETTE

BASELINE = template_baseline("gei", SILHOUETTE)
