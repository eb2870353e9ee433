"""Agents that write the input of other inversion programs, and read their results."""
