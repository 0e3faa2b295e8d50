"""Sources, pages, schemas, field values, corpora and the shared dataset module."""
