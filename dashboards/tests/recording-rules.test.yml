# round() drops the metric's name and floating-point noise.
rule_files:
  - ../recording-rules.yml
  - ../tier-rules.yml
evaluation_interval: 1m
group_eval_order:
  - infiniband-ports
  - infiniband-tiers

tests:
  - name: ports add up to switches, and switches to tiers, without the adapters
    interval: 1m
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total'
        values: 0+60x5
      - series: 'infiniband_node_info{guid="a", kind="switch", tier="leaf"}'
        values: 1x5
      - series: 'infiniband_node_info{guid="b", kind="switch", tier="leaf"}'
        values: 1x5
      - series: 'infiniband_node_info{guid="c", kind="switch"}'
        values: 1x5
      - series: 'infiniband_node_info{guid="h", kind="adapter"}'
        values: 1x5
      - series: 'infiniband_port_transmit_bytes_total{guid="a", port="1"}'
        values: 0+60x5
      - series: 'infiniband_port_capacity_bytes_per_second{guid="a", port="1"}'
        values: 4x5
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="a", port="1"}'
        values: 0+30x5
      - series: 'infiniband_port_transmit_bytes_total{guid="a", port="2"}'
        values: 0+180x5
      - series: 'infiniband_port_capacity_bytes_per_second{guid="a", port="2"}'
        values: 4x5
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="a", port="2"}'
        values: 0+0x5
      - series: 'infiniband_port_transmit_bytes_total{guid="b", port="1"}'
        values: 0+240x5
      - series: 'infiniband_port_capacity_bytes_per_second{guid="b", port="1"}'
        values: 4x5
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="b", port="1"}'
        values: 0+7.5x5
      - series: 'infiniband_port_transmit_bytes_total{guid="c", port="1"}'
        values: 0+120x5
      - series: 'infiniband_port_capacity_bytes_per_second{guid="c", port="1"}'
        values: 4x5
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="c", port="1"}'
        values: 0+15x5
      - series: 'infiniband_port_transmit_bytes_total{guid="h", port="1"}'
        values: 0+600x5
      - series: 'infiniband_port_receive_bytes_total{guid="a", port="1"}'
        values: 0+300x5
      - series: 'infiniband_port_receive_bytes_total{guid="b", port="1"}'
        values: 0+60x5
      - series: 'infiniband_port_transmit_wait_ticks_total{guid="a", port="1"}'
        values: 0+6000x5
      - series: 'infiniband_port_transmit_wait_ticks_total{guid="a", port="2"}'
        values: 0+600x5
    promql_expr_test:
      - expr: round(port:infiniband_transmit_utilisation:ratio{guid=~"a|h"}, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{guid="a", port="1"}', value: 0.25}
          - {labels: '{guid="a", port="2"}', value: 0.75}
      - expr: round(switch:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{guid="a"}', value: 4}
          - {labels: '{guid="b"}', value: 4}
          - {labels: '{guid="c"}', value: 2}
      - expr: round(switch:infiniband_transmit_stall:ratio, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{guid="a"}', value: 0.5}
          - {labels: '{guid="b"}', value: 0.125}
          - {labels: '{guid="c"}', value: 0.25}
      - expr: round(tier:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{tier="leaf"}', value: 8}
      - expr: round(tier:infiniband_receive_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{tier="leaf"}', value: 6}
      - expr: round(tier:infiniband_transmit_wait_ticks:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{tier="leaf"}', value: 110}
      - expr: round(tier:infiniband_transmit_utilisation:ratio, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{tier="leaf"}', value: 1}
      - expr: round(tier:infiniband_transmit_stall:ratio, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{tier="leaf"}', value: 0.5}
      - expr: round(tier:infiniband_transmit_utilisation_ratio:avg, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{tier="leaf"}', value: 0.75}
      - expr: round(tier:infiniband_transmit_stall_ratio:avg, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{tier="leaf"}', value: 0.1875}

  - name: two exporters and two names count once, and fabrics with the same GUIDs stay apart
    interval: 1m
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total{fabric="east", instance="x"}'
        values: 0+60x5
      - series: 'infiniband_port_transmit_bytes_total{guid="a", port="1", fabric="east", instance="x", name="old"}'
        values: 0+120x5
      - series: >-
          infiniband_port_capacity_bytes_per_second{guid="a", port="1", fabric="east", instance="x",
          name="old"}
        values: 4x5
      - series: 'infiniband_node_info{guid="a", kind="switch", tier="leaf", fabric="east", instance="x", name="old"}'
        values: 1x5
      - series: 'infiniband_exporter_sweep_clock_seconds_total{fabric="east", instance="y"}'
        values: 0+60x5
      - series: 'infiniband_port_transmit_bytes_total{guid="a", port="1", fabric="east", instance="y", name="new"}'
        values: 0+120x5
      - series: >-
          infiniband_port_capacity_bytes_per_second{guid="a", port="1", fabric="east", instance="y",
          name="new"}
        values: 4x5
      - series: 'infiniband_node_info{guid="a", kind="switch", tier="leaf", fabric="east", instance="y", name="new"}'
        values: 1x5
      - series: 'infiniband_exporter_sweep_clock_seconds_total{fabric="west", instance="z"}'
        values: 0+60x5
      - series: 'infiniband_port_transmit_bytes_total{guid="a", port="1", fabric="west", instance="z", name="new"}'
        values: 0+240x5
      - series: >-
          infiniband_port_capacity_bytes_per_second{guid="a", port="1", fabric="west", instance="z",
          name="new"}
        values: 4x5
      - series: 'infiniband_node_info{guid="a", kind="switch", tier="leaf", fabric="west", instance="z", name="new"}'
        values: 1x5
      - series: 'infiniband_port_transmit_bytes_total{guid="a", port="1", fabric="east", instance="x", name="new"}'
        values: 0+120x5
    promql_expr_test:
      - expr: round(tier:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{fabric="east", tier="leaf"}', value: 2}
          - {labels: '{fabric="west", tier="leaf"}', value: 4}
      - expr: round(port:infiniband_transmit_utilisation:ratio, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{fabric="east", guid="a", port="1"}', value: 0.5}
          - {labels: '{fabric="west", guid="a", port="1"}', value: 1}

  - name: shards of one exporter add up
    interval: 1m
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total{shard="0"}'
        values: 0+60x5
      - series: 'infiniband_port_transmit_bytes_total{guid="a", port="1", shard="0"}'
        values: 0+60x5
      - series: 'infiniband_node_info{guid="a", kind="switch", tier="leaf", shard="0"}'
        values: 1x5
      - series: 'infiniband_exporter_sweep_clock_seconds_total{shard="1"}'
        values: 0+60x5
      - series: 'infiniband_port_transmit_bytes_total{guid="b", port="1", shard="1"}'
        values: 0+60x5
      - series: 'infiniband_node_info{guid="b", kind="switch", tier="leaf", shard="1"}'
        values: 1x5
    promql_expr_test:
      - expr: round(tier:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{tier="leaf"}', value: 2}

  - name: sweeps out of step with scrapes give a steady rate, and stopped sweeps give none
    interval: 1m
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total'
        values: 0 50 100 150 200 300 300 300
      - series: 'infiniband_port_transmit_bytes_total{guid="a", port="1"}'
        values: 0 400 800 1200 1600 2400 2400 2400
    promql_expr_test:
      - expr: round(port:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 4m
        exp_samples:
          - {labels: '{guid="a", port="1"}', value: 8}
      - expr: round(port:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{guid="a", port="1"}', value: 8}
      - expr: port:infiniband_transmit_bytes:rate2m
        eval_time: 7m
        exp_samples: []

  - name: neither a restart nor a cleared counter makes a spike, and a restart leaves no gap
    interval: 15s
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total'
        values: 0+15x12 stale _ _ _ 1+15x20
      - series: 'infiniband_port_transmit_bytes_total{guid="a", port="1"}'
        values: 0+120x12 stale _ _ _ 2040+120x20
      - series: 'infiniband_port_transmit_bytes_total{guid="a", port="2"}'
        values: 0+120x12 stale _ _ _ 2040+120x10 120+120x9
    promql_expr_test:
      - expr: round(port:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{guid="a", port="1"}', value: 8}
          - {labels: '{guid="a", port="2"}', value: 8}
      - expr: round(max_over_time(port:infiniband_transmit_bytes:rate2m[9m]), 1 / 1024)
        eval_time: 9m
        exp_samples:
          - {labels: '{guid="a", port="1"}', value: 8}
          - {labels: '{guid="a", port="2"}', value: 8}
