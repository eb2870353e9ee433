"""The model zoo: looking at networks, training them, and adding and removing a user's own."""
