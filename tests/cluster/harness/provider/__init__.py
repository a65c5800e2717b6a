"""The suite's one stand-in: a provider that behaves like provider-upjet-aws and -gcp, and its two clouds."""
