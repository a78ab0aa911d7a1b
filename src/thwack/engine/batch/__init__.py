"""Running a rule in many worlds at once, on NumPy: every outcome for odds, or a sample each for simulation."""
