"""The quasi-3D inversion of an areal MT survey."""
