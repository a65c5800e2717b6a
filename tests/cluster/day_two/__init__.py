"""Day two on real Crossplane. tests/day_two has the rules in full, and their twins."""
