"""Facts about resource types: what holds data, what guards it, and what cannot be taken back."""
