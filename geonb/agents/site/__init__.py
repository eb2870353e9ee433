"""The agents that bring the methods of one site together."""
