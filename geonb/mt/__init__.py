"""Magnetotellurics: data, formats, QC, forward modelling, inversion and plots."""
