# Scrape jobs for a Prometheus that runs without the operator. Add them to its scrape_configs.
scrape_configs:
  - job_name: holdfast
    kubernetes_sd_configs:
      - role: pod
        namespaces:
          names: [crossplane-system]
    # kube-state-metrics sends each claim's namespace, which its own must not replace.
    honor_labels: true
    relabel_configs:
      # Crossplane's pod has this port only if its chart was given metrics.enabled=true.
      - action: keep
        source_labels: [__meta_kubernetes_pod_container_port_name]
        regex: metrics
      # Crossplane, the function, any provider, and the chart's kube-state-metrics.
      - action: keep
        source_labels:
          - __meta_kubernetes_pod_label_app
          - __meta_kubernetes_pod_label_pkg_crossplane_io_function
          - __meta_kubernetes_pod_label_pkg_crossplane_io_provider
        regex: crossplane;;|.*;function-holdfast;|.*;;.+|holdfast-state-metrics;;
      - source_labels: [__meta_kubernetes_namespace]
        target_label: namespace
      - source_labels: [__meta_kubernetes_pod_name]
        target_label: pod
