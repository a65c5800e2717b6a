# The identity is Ready only once the Job has passed under its ServiceAccount.
apiVersion: holdfast.fn.crossplane.io/v1alpha1
kind: BucketClaim
metadata:
  name: invoices
  namespace: shop
spec:
  owner: payments
---
apiVersion: holdfast.fn.crossplane.io/v1alpha1
kind: IdentityClaim
metadata:
  name: checkout
  namespace: shop
spec:
  owner: payments
  access:
    - {kind: BucketClaim, name: invoices, level: ReadWrite}
