"""The limits in the cloud itself, which hold when admission does not."""
