apiVersion: holdfast.fn.crossplane.io/v1alpha1
kind: BucketClaim
metadata:
  name: reports
  namespace: shop
spec:
  owner: payments
  crossplane:
    compositionRef:
      name: catalogued-bucket # Without this, the claim gets the Composition that Holdfast ships.
