"""Networks that map one MT sounding to a layered earth. docs/neural.md gives the method."""
