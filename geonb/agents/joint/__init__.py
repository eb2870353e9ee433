"""The agents that invert two kinds of data together."""
