"""A file per command. Each has a `register(app)` that adds it to the program."""
