---
# Generated from the function's models by `make generate`. Do not edit.
apiVersion: meta.pkg.crossplane.io/v1
kind: Configuration
metadata:
  name: configuration-holdfast
  annotations:
    meta.crossplane.io/license: Apache-2.0
    meta.crossplane.io/description: Defines IdentityClaim, BucketClaim, CacheClaim,
      DatabaseClaim, QueueClaim.
    meta.crossplane.io/readme: First install the Function, named function-holdfast.
spec:
  crossplane:
    version: '>=v2.3.0-0'
