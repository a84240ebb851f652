rule_files:
  - ../recording-rules.yml
  - ../link-alert-rules.yml
  - ../congestion-alert-rules.yml
evaluation_interval: 1m
group_eval_order:
  - infiniband-ports
  - infiniband-links
  - infiniband-congestion-roots
  - infiniband-waits
  - infiniband-wait-baselines

tests:
  - name: a sustained stall fires, and a slight one, a short one and a large old count do not
    interval: 1m
    input_series:
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="a"}'
        values: 0+60x30
      - series: >-
          infiniband_link_info{guid="a", port="1", name="leaf", peer_guid="h", peer_port="7",
          peer_name="node1"}
        values: 1x30
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="a", port="1"}'
        values: 0+15x20 300x9
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="a", port="2"}'
        values: 0+5x30
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="a", port="3"}'
        values: 0+60x8 480x21
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="a", port="4"}'
        values: 1e6x30
      - series: 'infiniband_port_transmit_wait_ticks_total{guid="a", port="4"}'
        values: 4e18x30
    alert_rule_test:
      - {eval_time: 14m, alertname: InfinibandPortStalled, exp_alerts: []}
      - eval_time: 18m
        alertname: InfinibandPortStalled
        exp_alerts:
          - exp_labels: {severity: warning, guid: a, port: "1", host: "-", peer_switch: "-", switch: "-"}
            exp_annotations:
              summary: "leaf port 1 to node1 port 7: the port waits 25% of the time"
              description: leaf a port 1, linked to node1 h port 7
              page: ""
              runbook: docs/runbook.md#infinibandportstalled
      - {eval_time: 28m, alertname: InfinibandPortStalled, exp_alerts: []}
    promql_expr_test:
      - expr: count by (alertname) (last_over_time(ALERTS{alertstate="firing", severity!="info"}[1d]))
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="InfinibandPortStalled"}', value: 1}

  - name: a rename, a new cable, a clear and a second exporter neither restart nor double a stall
    interval: 15s
    input_series:
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="a", instance="x", name="old"}'
        values: 0+15x28
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="a", instance="x", name="new"}'
        values: _x29 435+15x51
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="a", instance="y", name="new"}'
        values: _x52 780+15x28
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="a", port="1", instance="x", name="old"}'
        values: 0+2.25x28
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="a", port="1", instance="x", name="new"}'
        values: _x29 65.25+2.25x15 2.25+2.25x35
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="a", port="1", instance="y", name="new"}'
        values: _x52 0+2.25x28
      - series: >-
          infiniband_link_info{guid="a", port="1", name="old", peer_guid="h", peer_port="7",
          peer_name="node1", instance="x"}
        values: 1x56
      - series: >-
          infiniband_link_info{guid="a", port="1", name="new", peer_guid="k", peer_port="7",
          peer_name="node2", instance="x"}
        values: _x57 1x23
    alert_rule_test:
      - eval_time: 17m
        alertname: InfinibandPortStalled
        exp_alerts:
          - exp_labels: {severity: warning, guid: a, port: "1", host: "-", peer_switch: "-", switch: "-"}
            exp_annotations:
              summary: "new port 1 to node2 port 7: the port waits 15% of the time"
              description: new a port 1, linked to node2 k port 7
              page: ""
              runbook: docs/runbook.md#infinibandportstalled

  - name: a name stays text, and a fabric's label cannot alter the query that finds it
    interval: 1m
    input_series:
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="a", fabric="\"}\\"}'
        values: 0+60x20
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="a", port="1", fabric="\"}\\"}'
        values: 0+15x20
      - series: >-
          infiniband_link_info{guid="a", port="1", name="{{ 1 }}%s", peer_guid="h", peer_port="7",
          peer_name="<b>\"", fabric="\"}\\"}
        values: 1x20
    alert_rule_test:
      - eval_time: 20m
        alertname: InfinibandPortStalled
        exp_alerts:
          - exp_labels: {severity: warning, fabric: '"}\', guid: a, port: "1", host: "-", peer_switch: "-", switch: "-"}
            exp_annotations:
              summary: '{{ 1 }}%s port 1 to <b>" port 7: the port waits 25% of the time'
              description: '{{ 1 }}%s a port 1, linked to <b>" h port 7'
              page: ""
              runbook: docs/runbook.md#infinibandportstalled

  - name: growth is judged by each port's own past, in ticks alone
    interval: 1m
    input_series:
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="a"}'
        values: 0+60x130
      - series: >-
          infiniband_link_info{guid="a", port="1", name="leaf", peer_guid="h", peer_port="7",
          peer_name="node1"}
        values: 1x130
      - series: 'infiniband_port_transmit_wait_ticks_total{guid="a", port="1"}'
        values: 0+3e8x100 33e9+3e9x29
      - series: 'infiniband_port_transmit_wait_ticks_total{guid="a", port="2"}'
        values: 0+3e9x130
      - series: 'infiniband_port_transmit_wait_ticks_total{guid="a", port="3"}'
        values: 0+60x100 6000+6e5x29
      - series: 'infiniband_port_transmit_wait_ticks_total{guid="a", port="4"}'
        values: _x100 0+3e9x29
    alert_rule_test:
      - {eval_time: 119m, alertname: InfinibandWaitGrowing, exp_alerts: []}
      - eval_time: 125m
        alertname: InfinibandWaitGrowing
        exp_alerts:
          - exp_labels: {severity: warning, guid: a, port: "1", host: "-", peer_switch: "-", switch: "-"}
            exp_annotations:
              summary: "leaf port 1 to node1 port 7: the port waits 50M ticks a second, far more than it used to"
              description: leaf a port 1, linked to node1 h port 7
              page: ""
              runbook: docs/runbook.md#infinibandwaitgrowing

  - name: discards are critical with waiting, in seconds or in ticks, and a warning without
    interval: 1m
    input_series:
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="a"}'
        values: 0+60x20
      - series: >-
          infiniband_link_info{guid="a", port="1", name="leaf", peer_guid="h", peer_port="7",
          peer_name="node1"}
        values: 1x20
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="a", port="1"}'
        values: 0+3x20
      - series: 'infiniband_port_transmit_wait_ticks_total{guid="a", port="2"}'
        values: 0+3e9x20
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="a", port="3"}'
        values: 0x20
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="a", port="4"}'
        values: 0+30x20
      - series: 'infiniband_port_errors_total{guid="a", port="1", counter="port_xmit_discards"}'
        values: 0+2x20
      - series: 'infiniband_port_errors_total{guid="a", port="2", counter="port_xmit_discards"}'
        values: 0+2x20
      - series: 'infiniband_port_errors_total{guid="a", port="3", counter="port_xmit_discards"}'
        values: 0+2x20
      - series: 'infiniband_port_errors_total{guid="a", port="4", counter="port_xmit_discards"}'
        values: 500x20
      - series: 'infiniband_node_info{guid="a", name="leaf"}'
        values: 1x20
    alert_rule_test:
      - {eval_time: 9m, alertname: InfinibandCongestionDiscards, exp_alerts: []}
      - eval_time: 13m
        alertname: InfinibandCongestionDiscards
        exp_alerts:
          - exp_labels: {severity: critical, guid: a, port: "1", host: "-", peer_switch: "-", switch: "-"}
            exp_annotations:
              summary: "leaf port 1 to node1 port 7: packets are discarded while they wait at this port, or behind it"
              description: leaf a port 1, linked to node1 h port 7
              page: ""
              runbook: docs/runbook.md#infinibandcongestiondiscards
          - exp_labels: {severity: critical, guid: a, port: "2", host: "-", peer_switch: "-", switch: "-"}
            exp_annotations:
              summary: "leaf port 2: packets are discarded while they wait at this port, or behind it"
              description: leaf a port 2
              page: ""
              runbook: docs/runbook.md#infinibandcongestiondiscards
    promql_expr_test:
      - expr: count by (port) (ALERTS{alertname="InfinibandDiscards", alertstate="firing", port=~"3|4"})
        eval_time: 20m
        exp_samples:
          - {labels: '{port="3"}', value: 1}

  - name: discards alone fire if they go on, and the link is up
    interval: 1m
    input_series:
      - series: >-
          infiniband_link_info{guid="a", port="1", name="leaf", peer_guid="h", peer_port="7",
          peer_name="node1"}
        values: 1x20
      - series: 'infiniband_port_errors_total{guid="a", port="1", counter="port_xmit_discards"}'
        values: 0+2x20
      - series: 'infiniband_port_errors_total{guid="a", port="2", counter="port_xmit_discards"}'
        values: 0+200x6 1200x13
      - series: 'infiniband_port_errors_total{guid="a", port="3", counter="port_xmit_discards"}'
        values: 0+2x20
      - series: 'infiniband_port_up{guid="a", port="3"}'
        values: 0x20
    alert_rule_test:
      - {eval_time: 14m, alertname: InfinibandDiscards, exp_alerts: []}
      - eval_time: 20m
        alertname: InfinibandDiscards
        exp_alerts:
          - exp_labels: {severity: warning, guid: a, port: "1", host: "-", peer_switch: "-", switch: "-"}
            exp_annotations:
              summary: "leaf port 1 to node1 port 7: the port keeps discarding packets"
              description: leaf a port 1, linked to node1 h port 7
              page: ""
              runbook: docs/runbook.md#infinibanddiscards
      - {eval_time: 20m, alertname: InfinibandCongestionDiscards, exp_alerts: []}

  - name: bursts of discards at a stalled port page, and those of one reboot do not
    interval: 1m
    input_series:
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="v"}'
        values: 0+60x60
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="v", port="1"}'
        values: 0+30x60
      - series: 'infiniband_port_errors_total{guid="v", port="1", counter="port_xmit_discards"}'
        values: 0x7 50x7 100x7 150x7 200x7 250x7 300x12
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="v", port="2"}'
        values: 0+30x60
      - series: 'infiniband_port_errors_total{guid="v", port="2", counter="port_xmit_discards"}'
        values: 0x9 50 100x6 150x42
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="v", port="3"}'
        values: 0x20 30+30x39
      - series: 'infiniband_port_errors_total{guid="v", port="3", counter="port_xmit_discards"}'
        values: 0+50x20 1000x39
    promql_expr_test:
      - expr: count by (port) (last_over_time(ALERTS{alertstate="firing", severity="critical"}[1d]))
        eval_time: 60m
        exp_samples:
          - {labels: '{port="1"}', value: 1}
