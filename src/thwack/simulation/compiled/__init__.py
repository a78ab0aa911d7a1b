"""Battles as native code: the rules and the turn are recorded once, compiled by wasmtime, and fought there."""
