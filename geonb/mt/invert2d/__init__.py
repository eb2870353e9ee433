"""The 2D inversion of a profile: its data, its mesh, and the solution with its appraisal."""
