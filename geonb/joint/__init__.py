"""MT inverted together with TEM or DC soundings, which fix its static shift."""
