"""Exact odds of a syntax tree, counted in integers. `solver.solve` is the way in."""
