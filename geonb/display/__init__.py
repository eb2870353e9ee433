"""HTML cards and reports, and the style of figures."""
