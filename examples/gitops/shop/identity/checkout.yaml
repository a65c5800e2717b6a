apiVersion: holdfast.fn.crossplane.io/v1alpha1
kind: IdentityClaim
metadata:
  name: checkout
  namespace: shop
  annotations:
    argocd.argoproj.io/sync-wave: "2"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false,SkipDryRunOnMissingResource=true
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  owner: payments
  access:
    - {kind: BucketClaim, name: invoices, level: ReadWrite}
