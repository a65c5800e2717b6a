---
# The chart's deletion guards, for an installation without Helm.
# In your copy, change each resourceRef to the name that `kubectl get providers` shows.
# Generated from package/guards.py by `make generate`. Do not edit.
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: holdfast-provider-gcp-pubsub
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  of:
    apiVersion: pkg.crossplane.io/v1
    kind: Provider
    resourceRef:
      name: crossplane-contrib-provider-gcp-pubsub
  reason: Deleting it deletes its managed resources with no controller left to clean
    up after them.
