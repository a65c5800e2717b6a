"""What is particular to QueueClaim. The conformance suite holds it to the three promises."""
