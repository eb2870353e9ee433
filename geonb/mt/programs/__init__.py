"""The files of other MT inversion programs: Occam2D, ModEM and MARE2DEM."""
