"""What the clouds have in common."""
