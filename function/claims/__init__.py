"""Composing a claim of any kind. A kind describes its parts; these modules decide how they live and die."""
