global:
  scrape_interval: 15s
  scrape_timeout: 15s

rule_files:
  - ibscope/*-rules.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["alertmanager:9093"]

scrape_configs:
  - job_name: ibscope
    static_configs:
      - targets: ["ibscope:9315"]
        labels: {fabric: default}
