# A Redis-compatible cache. The Secret sessions-cache holds its address.
apiVersion: holdfast.fn.crossplane.io/v1alpha1
kind: CacheClaim
metadata:
  name: sessions
  namespace: shop
spec:
  owner: payments
