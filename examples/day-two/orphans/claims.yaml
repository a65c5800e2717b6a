# The one claim that is left. The two listings beside it are made up, and show three stores each:
#   holdfast orphans --cloud examples/day-two/orphans/aws-resources.json examples/day-two/orphans examples/shop/environment.yaml
#   holdfast orphans --cloud examples/day-two/orphans/gcp-assets.json examples/day-two/orphans examples/gcp
apiVersion: holdfast.fn.crossplane.io/v1alpha1
kind: BucketClaim
metadata:
  name: invoices
  namespace: shop
spec:
  owner: payments
