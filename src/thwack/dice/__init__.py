"""Dice notation: single rolls, rolls in bulk and exact odds, all from one syntax tree."""
