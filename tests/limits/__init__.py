"""What the function does with too much, with nonsense, and with the same request twice."""
