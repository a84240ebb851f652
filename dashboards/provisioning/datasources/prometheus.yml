apiVersion: 1
datasources:
  - name: Prometheus
    uid: ibscope-prometheus
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    isDefault: true
    jsonData:
      # Prometheus's scrape interval. Grafana works out the windows of rates from it.
      timeInterval: 15s
