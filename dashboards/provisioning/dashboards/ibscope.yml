# Mount dashboards/grafana at the path below: see docs/dashboards.md.
apiVersion: 1
providers:
  - name: ibscope
    folder: InfiniBand
    type: file
    options:
      path: /var/lib/grafana/dashboards/ibscope
