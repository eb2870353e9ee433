"""The plane-wave response of a 2D earth, and its derivatives."""
