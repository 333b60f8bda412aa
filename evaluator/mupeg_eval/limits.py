"""Limits on input, all well above real use. The docs state them."""

import os

MEGABYTE = 1 << 20
# For editions of thousands of subjects, on a machine with the memory for them.
FACTOR = int(os.environ.get("MUPEG_LIMIT_FACTOR") or 1)

# Of one table, packed or unpacked; also of a zip, and of all MOT files together.
FILE_BYTES = 256 * MEGABYTE * FACTOR
ARRAY_BYTES = 4096 * MEGABYTE * FACTOR  # of a file of embeddings, distances or rankings
METHOD_BYTES = 64 << 10
TABLE_LINES = 5_000_000 * FACTOR
TABLE_COLUMNS = 200
FILES = 50_000 * FACTOR  # in one folder or zip
FRAME = 1_000_000_000
TRACK = 2**53 - 1  # the last whole number that a spreadsheet, or a float, keeps apart from the next
COORDINATE = 1_000_000_000
PEOPLE_IN_SCENE = 5_000  # over its whole length; the busiest of MOT20 has about 1,200
PEOPLE_PAIRS = 50_000_000 * FACTOR  # pairs of people who share a scene
DISTANCES = 750_000_000 * FACTOR  # tracks times gallery walks; each takes 2 bytes once ranked
SLICES = 1_000  # distinct values of direction, scenario, condition, layer or view
BOX_PAIRS = 50_000_000 * FACTOR  # pairs of boxes that share a frame
