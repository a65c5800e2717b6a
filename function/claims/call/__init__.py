"""What one call is given, what it asks Crossplane for, and what it answers."""
