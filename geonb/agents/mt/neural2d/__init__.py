"""The 2D inversion that a network begins, and that shows the network's own section."""
