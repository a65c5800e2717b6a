"""Reading Kubernetes objects: their fields, conditions, times and Holdfast's notes."""
