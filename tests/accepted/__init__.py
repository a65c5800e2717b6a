"""Holdfast sends only what the cloud accepts."""
