# For the packages' two services. Put in your own hosts, and a name for each fabric.
global:
  scrape_interval: 15s
  scrape_timeout: 15s

rule_files:
  - '/usr/share/ibscope/dashboards/*-rules.yml'

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["localhost:9093"]

scrape_configs:
  # ibscope.service: one target for each fabric.
  - job_name: ibscope
    static_configs:
      - targets: ["mgmt1:9315"]
        labels: {fabric: compute}

  # ibscope-local.service: one target for each host.
  - job_name: ibscope-local
    static_configs:
      - targets: ["node01:9316", "node02:9316"]
        labels: {fabric: compute}
