global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: sluice
    static_configs:
      - targets: [jobmanager:9249, taskmanager:9249]
