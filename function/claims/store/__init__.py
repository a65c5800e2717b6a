"""What a store's tags say: whose it is, where it came from, and which cluster writes to it."""
