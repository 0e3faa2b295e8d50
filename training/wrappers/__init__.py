"""Learning wrappers: pages are clustered by template, and each cluster's rules are induced."""
