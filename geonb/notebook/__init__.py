"""Magics, the approval widget and replay."""
