"""The three promises, for every registered kind on every cloud. A new kind needs only its cloud facts."""
