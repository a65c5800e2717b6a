# Flux has no waves. Each folder is a Kustomization that waits for the one before it.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop-definitions
  namespace: flux-system
spec:
  dependsOn: [{name: holdfast-definitions}, {name: holdfast-compositions}]
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./examples/gitops/shop/definitions
  interval: 10m
  retryInterval: 1m
  prune: true
  wait: true
  timeout: 5m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop-storage
  namespace: flux-system
spec:
  dependsOn: [{name: shop-definitions}]
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./examples/gitops/shop/storage
  interval: 10m
  retryInterval: 1m
  prune: true
  wait: true
  timeout: 30m # A new database takes far longer than a new pod.
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop-identity
  namespace: flux-system
spec:
  dependsOn: [{name: shop-storage}]
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./examples/gitops/shop/identity
  interval: 10m
  retryInterval: 1m
  prune: true
  wait: true
  timeout: 5m
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: shop-workload
  namespace: flux-system
spec:
  dependsOn: [{name: shop-identity}]
  sourceRef: {kind: GitRepository, name: flux-system}
  path: ./examples/gitops/shop/workload
  interval: 10m
  retryInterval: 1m
  prune: true
  wait: true
  timeout: 5m
