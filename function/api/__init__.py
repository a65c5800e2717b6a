"""What users write and read: claims, environments and status. The one source of every schema."""
