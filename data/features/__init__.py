"""Named features of words, text nodes and pages. `data/dataset.py` puts them together."""
