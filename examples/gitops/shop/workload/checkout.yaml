# Holdfast makes the ServiceAccount and the Secret. This wave starts once both claims are Ready.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
  namespace: shop
  annotations:
    argocd.argoproj.io/sync-wave: "3"
spec:
  selector:
    matchLabels: {app: checkout}
  template:
    metadata:
      labels: {app: checkout}
    spec:
      serviceAccountName: checkout
      containers:
        - name: checkout
          image: registry.example.com/checkout:1.0.0
          env:
            - name: BUCKET
              valueFrom:
                secretKeyRef: {name: invoices-bucket, key: bucket}
