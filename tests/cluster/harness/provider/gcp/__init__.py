"""GCP, in memory. It follows the provider's source and Google's documentation; no real one was watched."""
