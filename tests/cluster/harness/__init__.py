"""A real control plane without Docker or a kubelet, in parts that tests put together as they need."""
