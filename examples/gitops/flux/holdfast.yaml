# The XRDs and Compositions. If the chart or the Configuration installs them, leave this file out, and with it
# the `dependsOn` of shop-definitions.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: holdfast-definitions
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./package/configuration/definitions
  interval: 10m
  retryInterval: 1m
  prune: true
  wait: true
  timeout: 5m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: holdfast-compositions
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./package/configuration/compositions
  interval: 10m
  retryInterval: 1m
  prune: true
  wait: true
  timeout: 5m
