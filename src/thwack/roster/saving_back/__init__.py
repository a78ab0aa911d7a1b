"""Saving a fight back onto the roster files that it came from. `updating` is the way in."""
