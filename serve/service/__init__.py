"""`pagetag serve`: extraction over HTTP."""
