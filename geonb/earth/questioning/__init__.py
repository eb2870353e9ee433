"""Questions to a finished section, whichever method made it."""
