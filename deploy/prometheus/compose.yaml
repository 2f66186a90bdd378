global: {scrape_interval: 5s, evaluation_interval: 15s}
rule_files: [/etc/rules/alerts.yaml]
scrape_configs:
  - job_name: sparring
    # Docker answers a service's name with all its containers.
    dns_sd_configs:
      - {names: [coordinator, ai-server, dispatcher, memory-pool, learner], type: A, port: 9100, refresh_interval: 5s}
    relabel_configs:
      - {source_labels: [__meta_dns_name], target_label: role}
