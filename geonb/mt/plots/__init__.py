"""Figures of MT data and models."""
