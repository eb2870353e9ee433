"""Agents for MT, AMT and CSAMT soundings."""
