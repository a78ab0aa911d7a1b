"""Whole battles, fought many times over. Import from the modules: most need NumPy."""
