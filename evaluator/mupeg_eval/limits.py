"""Limits on input, all well above real use. The docs state them."""

MEGABYTE = 1 << 20

FILE_BYTES = 256 * MEGABYTE  # one table, packed or unpacked; also a zip, and all MOT files together
METHOD_BYTES = 64 << 10
TABLE_LINES = 5_000_000
TABLE_COLUMNS = 200
FILES = 50_000  # in one folder or zip
FRAME = 1_000_000_000
TRACK = 2**53 - 1  # the last whole number that a spreadsheet, or a float, keeps apart from the next
COORDINATE = 1_000_000_000
PEOPLE_IN_SCENE = 200
SLICES = 1_000  # distinct values of direction, scenario, condition or layer
BOX_PAIRS = 50_000_000  # pairs of boxes that share a frame
