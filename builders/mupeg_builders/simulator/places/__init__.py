"""Furnished places, indoors and out, each seen by a camera of its own. None needs Numba.

`place` draws one from a set in `sets`. A set is made of `props` and `facades`, and those of
`solids` with `surfaces`.
"""
