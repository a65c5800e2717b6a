"""`holdfast ceiling`."""
