# What the Grafana dashboards read in place of every port's history: see docs/dashboards.md.
# Needs the results of recording-rules.yml, from all shards. `fabric` may be absent.
#
# A graph of `topk` over all ports loads every port at every step. The `top_` series are the few that it would draw.
groups:
  - name: infiniband-dashboard-congestion
    interval: 30s
    rules:
      - record: top_port:infiniband_transmit_stall:ratio
        expr: topk by (fabric) (20, port:infiniband_transmit_stall:ratio > 0)
      - record: top_port:infiniband_transmit_utilisation:ratio
        expr: topk by (fabric) (20, port:infiniband_transmit_utilisation:ratio > 0)
      - record: top_port:infiniband_transmit_wait_ticks:rate2m
        expr: |
          topk by (fabric) (
            20, port:infiniband_transmit_wait_ticks:rate2m > 0 unless port:infiniband_transmit_stall:ratio
          )
      - record: top_switch:infiniband_transmit_stall_ratio:max
        expr: topk by (fabric) (20, switch:infiniband_transmit_stall:ratio)
      - record: top_switch_pair:infiniband_transmit_stall_ratio:max
        expr: |
          topk by (fabric) (
            100,
            max by (fabric, guid, peer_guid) (
              group by (fabric, guid, port, peer_guid) (infiniband_link_info{peer_kind="switch"})
              * on (fabric, guid, port) group_left () (port:infiniband_transmit_stall:ratio > 0)
            )
            and on (fabric, guid) switch:infiniband_node_info:max
          )
      # Of the two directions between two switches, the one that waits more.
      - record: top_switch_link:infiniband_transmit_stall_ratio:max
        expr: |
          top_switch_pair:infiniband_transmit_stall_ratio:max
          unless
          top_switch_pair:infiniband_transmit_stall_ratio:max
          < on (fabric, guid, peer_guid)
          label_replace(
            label_replace(
              label_replace(top_switch_pair:infiniband_transmit_stall_ratio:max, "near", "$1", "guid", "(.*)"),
              "guid", "$1", "peer_guid", "(.*)"
            ),
            "peer_guid", "$1", "near", "(.*)"
          )
      - record: fabric:infiniband_switch_transmit_bytes:rate2m
        expr: sum by (fabric) (switch:infiniband_transmit_bytes:rate2m)
      - record: fabric:infiniband_stalled_ports:count
        expr: sum by (fabric) (port:infiniband_transmit_stall:ratio >= bool 0.05)
      - record: top_port:infiniband_congestion_root_seconds:rate5m
        expr: |
          topk by (fabric) (
            20, max by (fabric, guid, port) (rate(infiniband_congestion_root_seconds_total[5m]) > 0)
          )

  - name: infiniband-dashboard-errors
    interval: 1m
    rules:
      - record: port_counter:infiniband_errors:increase5m
        expr: max by (fabric, guid, port, counter) (increase(infiniband_port_errors_total[5m]) > 0)
      - record: top_port_counter:infiniband_errors:increase5m
        expr: topk by (fabric, counter) (20, port_counter:infiniband_errors:increase5m)
      - record: counter:infiniband_errors:increase5m
        expr: sum by (fabric, counter) (port_counter:infiniband_errors:increase5m)
      # Tells "no errors" from a counter that is dropped or not read. One port of each node is enough for that.
      - record: counter:infiniband_errors_served:group
        expr: |
          group by (fabric, counter) (
            infiniband_port_errors_total{counter=~"symbol_error|port_xmit_discards", port="1"}
          )
