"""The agents that invert MT soundings with a network, and check it by physics."""
