# Adds Holdfast's health rules to an Argo CD that is installed with kustomize.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - path: argocd-cm.yaml
