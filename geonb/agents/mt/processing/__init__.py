"""Agents that analyse, correct and export MT soundings."""
