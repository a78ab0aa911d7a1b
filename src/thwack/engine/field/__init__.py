"""A battle's field: distances, routes and areas, all in squares.

These functions are run as they stand in play, and translated for compiled battles, so they keep to the small part of
Python that `engine/recording/translating.py` describes.
"""
