"""Ranking the stations and periods of an MT survey by how unusual they are within it."""
