"""From geophysical field files to an approved, replayable model, in Jupyter."""
