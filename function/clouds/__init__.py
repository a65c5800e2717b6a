"""What the kinds of one cloud share."""
