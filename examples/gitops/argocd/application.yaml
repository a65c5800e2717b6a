# Argo CD needs Holdfast's health rule first: see package/argocd.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
  finalizers: [resources-finalizer.argocd.argoproj.io]
spec:
  project: default
  sources:
    # The XRDs and Compositions. Leave this source out if the chart or the Configuration installs them.
    - repoURL: https://git.example.com/shop.git
      targetRevision: main
      path: package/configuration
      directory:
        recurse: true
        exclude: crossplane.yaml # The package's own metadata, which no cluster accepts.
    - repoURL: https://git.example.com/shop.git
      targetRevision: main
      path: examples/gitops/shop
      directory:
        recurse: true
  destination:
    server: https://kubernetes.default.svc
    namespace: shop
  syncPolicy:
    automated:
      prune: true
    retry:
      limit: 5
      refresh: true # A retry takes the newest commit, so a fix does not queue behind the broken one.
