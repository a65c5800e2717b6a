"""The stand-in for provider-upjet-aws and -gcp, its two clouds, and a way to run the real one instead."""
