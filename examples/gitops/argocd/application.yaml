# Argo CD needs Holdfast's health rule first: see package/argocd.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: shop
  namespace: argocd
  finalizers: [resources-finalizer.argocd.argoproj.io]
spec:
  project: default
  source:
    repoURL: https://git.example.com/shop.git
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
