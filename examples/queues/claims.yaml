# A queue with a sender and a receiver. The claims are the same on either cloud:
#   holdfast plan examples/queues examples/shop/environment.yaml
#   holdfast plan examples/queues examples/gcp
apiVersion: holdfast.fn.crossplane.io/v1alpha1
kind: QueueClaim
metadata:
  name: shipments # The Secret shipments-queue says how to reach it.
  namespace: shop
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  owner: logistics
  retentionDays: 7
  visibilityTimeoutSeconds: 120 # Longer than the receiver takes over one message.
  deadLetterAfter: 5 # A message that fails this often moves to a second queue, which is retained too.
---
# Pods that run as the ServiceAccount storefront may send, but not receive.
apiVersion: holdfast.fn.crossplane.io/v1alpha1
kind: IdentityClaim
metadata:
  name: storefront
  namespace: shop
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  owner: payments
  access:
    - {kind: QueueClaim, name: shipments, level: Write}
---
# Pods that run as the ServiceAccount warehouse may receive and acknowledge, but not send.
apiVersion: holdfast.fn.crossplane.io/v1alpha1
kind: IdentityClaim
metadata:
  name: warehouse
  namespace: shop
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  owner: logistics
  access:
    - {kind: QueueClaim, name: shipments, level: Read}
