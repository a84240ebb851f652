rule_files:
  - ../recording-rules.yml
  - ../congestion-alert-rules.yml
evaluation_interval: 1m
group_eval_order:
  - infiniband-ports
  - infiniband-congestion-roots
  - infiniband-waits
  - infiniband-wait-baselines

tests:
  - name: a lasting root fires once for all its victims, and goes on through a new cause and a restart
    interval: 1m
    input_series:
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="a"}'
        values: 0+60x40
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="b"}'
        values: 0+60x40
      - series: >-
          infiniband_link_info{guid="a", port="1", name="leaf", peer_guid="h", peer_port="7",
          peer_name="node1"}
        values: 1x40
      - series: 'infiniband_congestion_root{guid="a", port="1", cause="slow_receiver"}'
        values: 1x2 stale
      - series: 'infiniband_congestion_root{guid="a", port="1", cause="receiver_link_full"}'
        values: _x3 1x16 stale _ _ 1x7 stale
      - series: 'infiniband_congestion_root_victims{guid="a", port="1"}'
        values: 2x30
      - series: 'infiniband_congestion_victim{guid="b", port="1", root_guid="a", root_port="1"}'
        values: 1x30 stale
      - series: 'infiniband_congestion_victim{guid="b", port="2", root_guid="a", root_port="1"}'
        values: 1x30 stale
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="a", port="1"}'
        values: 0+30x30
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="b", port="1"}'
        values: 0+50x30
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="b", port="2"}'
        values: 0+50x30
    alert_rule_test:
      - {eval_time: 4m, alertname: InfinibandCongestionRoot, exp_alerts: []}
      - eval_time: 5m
        alertname: InfinibandCongestionRoot
        exp_alerts:
          - exp_labels: {severity: warning, guid: a, port: "1", host: "-", peer_switch: "-", switch: "-"}
            exp_annotations:
              summary: "leaf port 1 to node1 port 7: congestion starts here; cause: receiver_link_full; victims: 2"
              description: leaf a port 1, linked to node1 h port 7
              page: ""
              runbook: docs/runbook.md#infinibandcongestionroot
      - {eval_time: 38m, alertname: InfinibandCongestionRoot, exp_alerts: []}
    promql_expr_test:
      - expr: sum by (alertname) (count_over_time(ALERTS{alertstate="firing"}[24m30s]))
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="InfinibandCongestionRoot"}', value: 25}
      - expr: count by (alertname) (last_over_time(ALERTS{alertstate="firing", severity!="info"}[1d]))
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="InfinibandCongestionRoot"}', value: 1}

  - name: roots that come and go do not fire, so their victim does
    interval: 1m
    input_series:
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="b"}'
        values: 0+60x20
      - series: 'infiniband_congestion_root{guid="a", port="1", cause="unknown"}'
        values: 1 1 1 stale _ _ 1 1 1 stale _ _ 1 1 1 stale _ _ 1 1 1 stale _ _
      - series: 'infiniband_congestion_victim{guid="b", port="1", root_guid="a", root_port="1"}'
        values: 1 1 1 stale _ _ 1 1 1 stale _ _ 1 1 1 stale _ _ 1 1 1 stale _ _
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="b", port="1"}'
        values: 0+30x20
    promql_expr_test:
      - expr: count by (alertname) (last_over_time(ALERTS{alertstate="firing", severity!="info"}[1d]))
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="InfinibandPortStalled"}', value: 1}

  - name: a victim whose root is on another shard does not fire
    interval: 1m
    input_series:
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="b"}'
        values: 0+60x20
      - series: 'infiniband_congestion_victim{guid="b", port="1", root_guid="a", root_port="1"}'
        values: 1x20
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="b", port="1"}'
        values: 0+30x20
    alert_rule_test:
      - {eval_time: 20m, alertname: InfinibandPortStalled, exp_alerts: []}

  - name: a root in one fabric does not excuse the same port in another
    interval: 1m
    input_series:
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="a", fabric="east"}'
        values: 0+60x20
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="a", port="1", fabric="east"}'
        values: 0+30x20
      - series: >-
          infiniband_link_info{guid="a", port="1", name="east", peer_guid="h", peer_port="7",
          peer_name="node1", fabric="east"}
        values: 1x20
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="a", fabric="west"}'
        values: 0+60x20
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="a", port="1", fabric="west"}'
        values: 0+30x20
      - series: >-
          infiniband_link_info{guid="a", port="1", name="west", peer_guid="h", peer_port="7",
          peer_name="node1", fabric="west"}
        values: 1x20
      - series: 'infiniband_congestion_root{guid="a", port="1", cause="oversubscribed", fabric="east"}'
        values: 1x20
    alert_rule_test:
      - eval_time: 20m
        alertname: InfinibandCongestionRoot
        exp_alerts:
          - exp_labels: {severity: warning, fabric: east, guid: a, port: "1", host: "-", peer_switch: "-", switch: "-"}
            exp_annotations:
              summary: "east port 1 to node1 port 7: congestion starts here; cause: oversubscribed"
              description: east a port 1, linked to node1 h port 7
              page: ""
              runbook: docs/runbook.md#infinibandcongestionroot
      - eval_time: 20m
        alertname: InfinibandPortStalled
        exp_alerts:
          - exp_labels: {severity: warning, fabric: west, guid: a, port: "1", host: "-", peer_switch: "-", switch: "-"}
            exp_annotations:
              summary: "west port 1 to node1 port 7: the port waits 50% of the time"
              description: west a port 1, linked to node1 h port 7
              page: ""
              runbook: docs/runbook.md#infinibandportstalled

  - name: the suspected roots and slight waits of healthy heavy traffic fire nothing
    interval: 1m
    input_series:
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="a"}'
        values: 0+60x110
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="h"}'
        values: 0+60x110
      - series: 'infiniband_congestion_suspected_roots'
        values: 40x110
      - series: 'infiniband_congestion_series_omitted{list="victims"}'
        values: 0x110
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="a", port="1"}'
        values: 0x70 0+0.6x40
      - series: 'infiniband_port_transmit_wait_ticks_total{guid="a", port="1"}'
        values: 0x70 0+18e8x40
      - series: 'infiniband_port_transmit_wait_ticks_total{guid="h", port="1"}'
        values: 0x70 0+18e8x40
      - series: 'infiniband_port_capacity_bytes_per_second{guid="h", port="1"}'
        values: 25e9x110
    promql_expr_test:
      - expr: count by (alertname) (last_over_time(ALERTS{alertstate="firing", severity!="info"}[1d]))
        eval_time: 110m
        exp_samples: []

  - name: victims that the exporter does not list
    interval: 1m
    input_series:
      - series: 'infiniband_congestion_series_omitted{list="victims"}'
        values: 0x5 300x10
      - series: 'infiniband_congestion_series_omitted{list="tick_rule_wrong"}'
        values: 900x15
    alert_rule_test:
      - {eval_time: 10m, alertname: InfinibandCongestionWidespread, exp_alerts: []}
      - eval_time: 12m
        alertname: InfinibandCongestionWidespread
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: More ports are congested than the exporter lists
              description: 300 roots or victims have no series of their own.
              page: ""
              runbook: docs/runbook.md#infinibandcongestionwidespread

  - name: discards at victims are one critical alert, at their root
    interval: 1m
    input_series:
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="b"}'
        values: 0+60x30
      - series: >-
          infiniband_link_info{guid="a", port="1", name="leaf", peer_guid="h", peer_port="7",
          peer_name="node1"}
        values: 1x30
      - series: 'infiniband_congestion_root{guid="a", port="1", cause="slow_receiver"}'
        values: 1x30
      - series: 'infiniband_congestion_victim{guid="b", port="1", root_guid="a", root_port="1"}'
        values: 1x30
      - series: 'infiniband_congestion_victim{guid="b", port="2", root_guid="a", root_port="1"}'
        values: 1x30
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="b", port="1"}'
        values: 0+50x30
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="b", port="2"}'
        values: 0+50x30
      - series: 'infiniband_port_errors_total{guid="b", port="1", counter="port_xmit_discards"}'
        values: 0+9x30
      - series: 'infiniband_port_errors_total{guid="b", port="2", counter="port_xmit_discards"}'
        values: 0+9x30
    alert_rule_test:
      - {eval_time: 9m, alertname: InfinibandCongestionDiscards, exp_alerts: []}
      - eval_time: 12m
        alertname: InfinibandCongestionDiscards
        exp_alerts:
          - exp_labels: {severity: critical, guid: a, port: "1", host: "-", peer_switch: "-", switch: "-"}
            exp_annotations:
              summary: "leaf port 1 to node1 port 7: packets are discarded while they wait at this port, or behind it"
              description: leaf a port 1, linked to node1 h port 7
              page: ""
              runbook: docs/runbook.md#infinibandcongestiondiscards
    promql_expr_test:
      - expr: count by (alertname) (last_over_time(ALERTS{alertstate="firing", severity!="info"}[1d]))
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="InfinibandCongestionDiscards"}', value: 1}
          - {labels: '{alertname="InfinibandCongestionRoot"}', value: 1}

  - name: a victim whose roots take turns pages for its own discards
    interval: 1m
    input_series:
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="v"}'
        values: 0+60x60
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="v", port="1"}'
        values: 0+30x60
      - series: 'infiniband_port_errors_total{guid="v", port="1", counter="port_xmit_discards"}'
        values: 0+100x60
      - series: 'infiniband_congestion_root{guid="a", port="1"}'
        values: 1x6 stale _x6 1x6 stale _x6 1x6 stale
      - series: 'infiniband_congestion_victim{guid="v", port="1", root_guid="a", root_port="1"}'
        values: 1x6 stale _x6 1x6 stale _x6 1x6 stale
      - series: 'infiniband_congestion_root{guid="b", port="1"}'
        values: _x7 1x6 stale _x6 1x6 stale
      - series: 'infiniband_congestion_victim{guid="v", port="1", root_guid="b", root_port="1"}'
        values: _x7 1x6 stale _x6 1x6 stale
    promql_expr_test:
      - expr: count by (guid) (last_over_time(ALERTS{alertstate="firing", severity="critical"}[1d]))
        eval_time: 30m
        exp_samples:
          - {labels: '{guid="v"}', value: 1}

  - name: bursts of discards behind a lasting root page at that root
    interval: 1m
    input_series:
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="v"}'
        values: 0+60x60
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="v", port="1"}'
        values: 0+30x60
      - series: 'infiniband_port_errors_total{guid="v", port="1", counter="port_xmit_discards"}'
        values: 0x7 50x7 100x7 150x7 200x7 250x7 300x12
      - series: 'infiniband_congestion_root{guid="a", port="1"}'
        values: 1x60
      - series: 'infiniband_congestion_victim{guid="v", port="1", root_guid="a", root_port="1"}'
        values: 1x60
    promql_expr_test:
      - expr: count by (guid) (last_over_time(ALERTS{alertstate="firing", severity="critical"}[1d]))
        eval_time: 50m
        exp_samples:
          - {labels: '{guid="a"}', value: 1}

  - name: a minute without a finished scrape neither starts a root over nor frees its victim
    interval: 1m
    input_series:
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="v"}'
        values: 0+60x60
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="v", port="1"}'
        values: 0+30x60
      - series: 'infiniband_congestion_root{guid="a", port="1"}'
        values: 1 1 1 _ _ 1 1 1 _ _ 1 1 1 _ _ 1 1 1 _ _ 1 1 1 _ _
      - series: 'infiniband_congestion_victim{guid="v", port="1", root_guid="a", root_port="1"}'
        values: 1 1 1 _ _ 1 1 1 _ _ 1 1 1 _ _ 1 1 1 _ _ 1 1 1 _ _
    promql_expr_test:
      - expr: count by (alertname) (last_over_time(ALERTS{alertstate="firing", severity!="info"}[1d]))
        eval_time: 24m
        exp_samples:
          - {labels: '{alertname="InfinibandCongestionRoot"}', value: 1}
