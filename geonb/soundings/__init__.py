"""TEM and DC soundings over a layered earth: their files, and their responses."""
