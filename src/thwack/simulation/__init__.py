"""Whole battles, fought many times over on the batched engine. Import from the modules: each needs NumPy."""
