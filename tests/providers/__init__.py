"""The providers' CRDs: the real ones where they are at hand, and schemaless ones where not."""
