global: {scrape_interval: 5s, evaluation_interval: 15s}
rule_files: [/etc/rules/alerts.yaml]
scrape_configs:
  - job_name: sparring
    kubernetes_sd_configs:
      - role: pod
        namespaces: {own_namespace: true}
        selectors:
          - {role: pod, label: tier=run}
    relabel_configs:
      - {source_labels: [__meta_kubernetes_pod_container_port_name], regex: .*metrics, action: keep}
      - {source_labels: [__meta_kubernetes_pod_phase], regex: Running, action: keep}
      - {source_labels: [__meta_kubernetes_pod_container_name], target_label: role}
      - {source_labels: [__meta_kubernetes_pod_name], target_label: instance}
