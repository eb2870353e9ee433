"""Figures as files: the same picture in raster and in true vector formats."""
