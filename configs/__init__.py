"""One TOML file per kind of page: its fields and its training recipe."""
