# ibscope with Prometheus, Alertmanager and Grafana, on a host attached to the fabric: see docs/containers.md.
name: ibscope

x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  ibscope:
    <<: *service
    image: ibscope:local
    pull_policy: build
    build:
      context: ../..
      args:
        BASE_IMAGE: ${BASE_IMAGE:-debian:12-slim}
    command: --state.file=/var/lib/ibscope/state.json --path.sysfs=/host/sys ${IBSCOPE_ARGS:-}
    read_only: true
    # The devices keep their owners and modes, so the group opens umad* and not issm*.
    devices: ["/dev/infiniband:/dev/infiniband:rw"]
    group_add: ["${UMAD_GID:?set it to the number of the group that may open /dev/infiniband/umad*}"]
    volumes:
      # A container's own /sys has no port counters.
      - /sys:/host/sys:ro
      - ibscope:/var/lib/ibscope
    ports: ["127.0.0.1:9315:9315"]

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../../dashboards:/etc/prometheus/ibscope:ro
      - prometheus:/prometheus
    ports: ["127.0.0.1:9090:9090"]

  alertmanager:
    <<: *service
    image: prom/alertmanager:v0.28.1
    volumes:
      - ${ALERTMANAGER_CONFIG:-../../dashboards/alertmanager.yml}:/etc/alertmanager/alertmanager.yml:ro
      - alertmanager:/alertmanager
    ports: ["127.0.0.1:9093:9093"]

  grafana:
    <<: *service
    image: grafana/grafana:12.1.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password for the user admin}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    volumes:
      - ../../dashboards/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ../../dashboards/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ../../dashboards/grafana:/var/lib/grafana/dashboards/ibscope:ro
      - grafana:/var/lib/grafana
    # Only this one asks for a password, so only this one can be opened to other hosts.
    ports: ["${GRAFANA_ADDRESS:-127.0.0.1}:3000:3000"]

volumes:
  ibscope:
  prometheus:
  alertmanager:
  grafana:
