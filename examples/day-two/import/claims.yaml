# Two stores that were made before Holdfast. Each claim only observes, until you add management: Full.
apiVersion: holdfast.fn.crossplane.io/v1alpha1
kind: BucketClaim
metadata:
  name: archive
  namespace: shop
spec:
  owner: payments
  importName: shop-archive-2019
  unmanaged: [policy, lifecycle] # Even under Full, these stay as they are.
---
apiVersion: holdfast.fn.crossplane.io/v1alpha1
kind: DatabaseClaim
metadata:
  name: ledger
  namespace: shop
spec:
  owner: payments
  importName: shop-ledger
  # Describe the instance as it is: Full makes it what the claim says.
  engine: postgres
  version: "15"
  size: medium
  highAvailability: true
  backupRetentionDays: 30
