"""Long runs of `extract`. `run.py` joins the parts: sources, workers, journal and summary."""
