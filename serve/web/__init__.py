"""What the service and the labelling page share: hosting, and showing an untrusted page."""
