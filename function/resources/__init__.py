"""Facts about other people's resource types."""
