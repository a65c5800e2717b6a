---
# The chart's deletion guards, for an installation without Helm.
# In your copy, change each resourceRef to the name that `kubectl get providers` shows.
# Generated from package/guards.py by `make generate`. Do not edit.
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: holdfast-provider-aws-eks
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  of:
    apiVersion: pkg.crossplane.io/v1
    kind: Provider
    resourceRef:
      name: crossplane-contrib-provider-aws-eks
  reason: Deleting it deletes its managed resources with no controller left to clean
    up after them.
---
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: holdfast-provider-aws-elasticache
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  of:
    apiVersion: pkg.crossplane.io/v1
    kind: Provider
    resourceRef:
      name: crossplane-contrib-provider-aws-elasticache
  reason: Deleting it deletes its managed resources with no controller left to clean
    up after them.
---
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: holdfast-provider-aws-iam
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  of:
    apiVersion: pkg.crossplane.io/v1
    kind: Provider
    resourceRef:
      name: crossplane-contrib-provider-aws-iam
  reason: Deleting it deletes its managed resources with no controller left to clean
    up after them.
---
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: holdfast-provider-aws-rds
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  of:
    apiVersion: pkg.crossplane.io/v1
    kind: Provider
    resourceRef:
      name: crossplane-contrib-provider-aws-rds
  reason: Deleting it deletes its managed resources with no controller left to clean
    up after them.
---
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: holdfast-provider-aws-s3
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  of:
    apiVersion: pkg.crossplane.io/v1
    kind: Provider
    resourceRef:
      name: crossplane-contrib-provider-aws-s3
  reason: Deleting it deletes its managed resources with no controller left to clean
    up after them.
---
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: holdfast-provider-family-aws
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  of:
    apiVersion: pkg.crossplane.io/v1
    kind: Provider
    resourceRef:
      name: crossplane-contrib-provider-family-aws
  reason: Deleting it deletes its managed resources with no controller left to clean
    up after them.
