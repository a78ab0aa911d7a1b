"""Running a rule in many worlds at once, on NumPy, for exact odds. A recording follows its paths in the same way."""
