"""What users touch: the command line, batch runs, the HTTP service and the catalogue."""
