"""A network that reads a section from the TE and TM data of a profile."""
