# A private, versioned bucket. The Secret invoices-bucket holds its name.
apiVersion: holdfast.fn.crossplane.io/v1alpha1
kind: BucketClaim
metadata:
  name: invoices
  namespace: shop
spec:
  owner: payments
