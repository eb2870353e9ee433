"""Controlled-source AMT: the response of a layered earth to a grounded wire."""
