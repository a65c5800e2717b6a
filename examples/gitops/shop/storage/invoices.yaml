apiVersion: holdfast.fn.crossplane.io/v1alpha1
kind: BucketClaim
metadata:
  name: invoices
  namespace: shop
  annotations:
    argocd.argoproj.io/sync-wave: "1"
    # The dry run comes before every wave, when the first sync has not yet defined this kind.
    argocd.argoproj.io/sync-options: Prune=false,Delete=false,SkipDryRunOnMissingResource=true
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  owner: payments
