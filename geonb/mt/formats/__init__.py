"""Readers and writers of MT field files."""
