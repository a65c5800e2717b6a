"""Holdfast: a Crossplane composition function."""
