"""Claims that the last release settled are handed to this code, and must not notice."""
