---
# The chart's deletion guards, for an installation without Helm.
# They expect the names function-holdfast and configuration-holdfast.
# Generated from package/guards.py by `make generate`. Do not edit.
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: holdfast-configuration
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  of:
    apiVersion: pkg.crossplane.io/v1
    kind: Configuration
    resourceRef:
      name: configuration-holdfast
  reason: Deleting it deletes Holdfast claims in every namespace, and the data of
    armed ones.
---
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: holdfast-xrd-identityclaims
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  of:
    apiVersion: apiextensions.crossplane.io/v2
    kind: CompositeResourceDefinition
    resourceRef:
      name: identityclaims.holdfast.fn.crossplane.io
  reason: Deleting it deletes Holdfast claims in every namespace, and the data of
    armed ones.
---
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: holdfast-crd-identityclaims
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  of:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    resourceRef:
      name: identityclaims.holdfast.fn.crossplane.io
  reason: Deleting it deletes Holdfast claims in every namespace, and the data of
    armed ones.
---
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: holdfast-xrd-bucketclaims
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  of:
    apiVersion: apiextensions.crossplane.io/v2
    kind: CompositeResourceDefinition
    resourceRef:
      name: bucketclaims.holdfast.fn.crossplane.io
  reason: Deleting it deletes Holdfast claims in every namespace, and the data of
    armed ones.
---
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: holdfast-crd-bucketclaims
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  of:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    resourceRef:
      name: bucketclaims.holdfast.fn.crossplane.io
  reason: Deleting it deletes Holdfast claims in every namespace, and the data of
    armed ones.
---
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: holdfast-xrd-cacheclaims
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  of:
    apiVersion: apiextensions.crossplane.io/v2
    kind: CompositeResourceDefinition
    resourceRef:
      name: cacheclaims.holdfast.fn.crossplane.io
  reason: Deleting it deletes Holdfast claims in every namespace, and the data of
    armed ones.
---
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: holdfast-crd-cacheclaims
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  of:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    resourceRef:
      name: cacheclaims.holdfast.fn.crossplane.io
  reason: Deleting it deletes Holdfast claims in every namespace, and the data of
    armed ones.
---
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: holdfast-xrd-databaseclaims
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  of:
    apiVersion: apiextensions.crossplane.io/v2
    kind: CompositeResourceDefinition
    resourceRef:
      name: databaseclaims.holdfast.fn.crossplane.io
  reason: Deleting it deletes Holdfast claims in every namespace, and the data of
    armed ones.
---
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: holdfast-crd-databaseclaims
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  of:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    resourceRef:
      name: databaseclaims.holdfast.fn.crossplane.io
  reason: Deleting it deletes Holdfast claims in every namespace, and the data of
    armed ones.
---
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: holdfast-xrd-queueclaims
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  of:
    apiVersion: apiextensions.crossplane.io/v2
    kind: CompositeResourceDefinition
    resourceRef:
      name: queueclaims.holdfast.fn.crossplane.io
  reason: Deleting it deletes Holdfast claims in every namespace, and the data of
    armed ones.
---
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: holdfast-crd-queueclaims
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  of:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    resourceRef:
      name: queueclaims.holdfast.fn.crossplane.io
  reason: Deleting it deletes Holdfast claims in every namespace, and the data of
    armed ones.
---
apiVersion: protection.crossplane.io/v1beta1
kind: ClusterUsage
metadata:
  name: holdfast-function
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  of:
    apiVersion: pkg.crossplane.io/v1
    kind: Function
    resourceRef:
      name: function-holdfast
  reason: Without it Holdfast claims stay Ready while no edit takes effect, not even
    disarming.
