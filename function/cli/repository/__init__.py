"""What a GitOps engine would do with a tree of manifests: what goes together, in which order, what stays."""
