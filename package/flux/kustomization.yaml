# Gives every Flux Kustomization and HelmRelease of the including kustomization Holdfast's healthCheckExprs.
# The list is replaced as a whole: if you have expressions of your own, copy these beside them instead.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: health-checks.yaml
    target:
      group: kustomize.toolkit.fluxcd.io
      kind: Kustomization
  # With a target, kustomize ignores the patch's own kind and name.
  - path: health-checks.yaml
    target:
      group: helm.toolkit.fluxcd.io
      kind: HelmRelease
  # The other strategy, `legacy`, ignores the expressions and waits for no custom resource.
  - patch: |
      - {op: add, path: /spec/waitStrategy, value: {name: poller}}
    target:
      group: helm.toolkit.fluxcd.io
      kind: HelmRelease
