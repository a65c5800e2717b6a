---
# Generated from the function's models by `make generate`. Do not edit.
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: queueclaims.holdfast.fn.crossplane.io
  annotations:
    argocd.argoproj.io/sync-wave: "-9"
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  compositeTypeRef:
    apiVersion: holdfast.fn.crossplane.io/v1alpha1
    kind: QueueClaim
  mode: Pipeline
  pipeline:
  - step: holdfast
    functionRef:
      name: function-holdfast
    requirements:
      requiredResources:
      - requirementName: environment
        apiVersion: apiextensions.crossplane.io/v1beta1
        kind: EnvironmentConfig
        name: holdfast
