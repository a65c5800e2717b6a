"""What Holdfast does not set, it does not change."""
