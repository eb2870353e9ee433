"""Trained networks: their arithmetic, their files, and the loop that trains them."""
