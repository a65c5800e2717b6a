# A private PostgreSQL instance. The Secret orders-database holds its address.
apiVersion: holdfast.fn.crossplane.io/v1alpha1
kind: DatabaseClaim
metadata:
  name: orders
  namespace: shop
spec:
  owner: payments
  engine: postgres
  version: "16"
