# The owner consents. Removing the entry revokes the grant.
apiVersion: holdfast.fn.crossplane.io/v1alpha1
kind: BucketClaim
metadata:
  name: invoices
  namespace: shop
spec:
  owner: payments
  shareWith:
    - {namespace: reports, level: Read}
---
# The other team asks.
apiVersion: holdfast.fn.crossplane.io/v1alpha1
kind: IdentityClaim
metadata:
  name: monthly-report
  namespace: reports
spec:
  owner: finance
  access:
    - {kind: BucketClaim, name: invoices, namespace: shop, level: Read}
