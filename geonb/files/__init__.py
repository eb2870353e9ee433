"""Text and tables in, atomic writes out, and the limits on both."""
