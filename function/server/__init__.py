"""The gRPC server that Crossplane calls."""
