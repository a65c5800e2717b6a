apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - holdfast.yaml
  - shop.yaml
components:
  - ../../../package/flux # Adds Holdfast's healthCheckExprs to each Kustomization.
