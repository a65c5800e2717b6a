"""The mechanisms behind the three promises, each with the inputs that would break a promise without it."""
