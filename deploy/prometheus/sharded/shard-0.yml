# Shard 0 of 2: see docs/sizing.md. The files of other shards differ only in the two lines marked.
global:
  scrape_interval: 30s
  scrape_timeout: 25s
  # Every shard has the exporter's own series, and the long-term store must keep those apart.
  external_labels:
    shard: "0"  # Differs.

# Those that are right on one shard alone. The others are in global.yml.
rule_files:
  - '/usr/share/ibscope/dashboards/recording-rules.yml'
  - '/usr/share/ibscope/dashboards/*-alert-rules.yml'

alerting:
  alertmanagers:
    - static_configs:
        - targets: ["localhost:9093"]

scrape_configs:
  - job_name: ibscope
    params:
      shard: ["0/2"]  # Differs.
    static_configs:
      - targets: ["mgmt1:9315"]
        labels: {fabric: compute}

# Mimir's address ends in /api/v1/push, and that of Thanos Receive in /api/v1/receive.
# With Thanos sidecars, leave this out.
remote_write:
  - url: http://global:9090/api/v1/write
