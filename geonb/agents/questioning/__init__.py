"""The agents that question a finished model."""
