"""Quasi-3D inversion: layered earths below the stations of an area, tied to their neighbours."""
