"""How any composed resource is judged, applied or dropped. No rule knows a claim or a cloud."""
