"""Crossplane and the providers in memory, so that the real function can run without a cluster.

`pipeline` calls a function, and `reconciler` says what Crossplane makes of the answer. `render` prints that
once; `cluster` stores it, reconcile after reconcile. `direct` is that cluster without protobuf, and
`provider` stands in for the cloud.
"""
