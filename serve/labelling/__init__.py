"""`pagetag label`: labelling in the browser. `session.py` ties the other parts together."""
