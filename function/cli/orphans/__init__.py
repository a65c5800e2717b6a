"""Retained stores that no claim holds, and the claims that would adopt them again."""
