"""Synthetic surveys."""
