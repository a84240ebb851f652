# round() drops the metric's name and floating-point noise.
rule_files:
  - ../recording-rules.yml
  - ../tier-rules.yml
evaluation_interval: 1m
group_eval_order:
  - infiniband-ports
  - infiniband-tiers

tests:
  - name: switches and tiers have their own sums, and the worst and the mean of their ports
    interval: 1m
    input_series:
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="a"}'
        values: 0+60x5
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="b"}'
        values: 0+60x5
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="c"}'
        values: 0+60x5
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="h"}'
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
      - series: 'infiniband_switch_measured_seconds_total{guid="a"}'
        values: 0+60x5
      - series: 'infiniband_switch_transmit_bytes_total{guid="a"}'
        values: 0+240x5
      - series: 'infiniband_switch_receive_bytes_total{guid="a"}'
        values: 0+300x5
      - series: 'infiniband_switch_transmit_wait_ticks_total{guid="a"}'
        values: 0+6600x5
      - series: 'infiniband_switch_measured_seconds_total{guid="b"}'
        values: 0+60x5
      - series: 'infiniband_switch_transmit_bytes_total{guid="b"}'
        values: 0+240x5
      - series: 'infiniband_switch_measured_seconds_total{guid="c"}'
        values: 0+60x5
      - series: 'infiniband_switch_transmit_bytes_total{guid="c"}'
        values: 0+120x5
      - series: 'infiniband_tier_measured_seconds_total{tier="leaf"}'
        values: 0+60x5
      - series: 'infiniband_tier_transmit_bytes_total{tier="leaf"}'
        values: 0+480x5
      - series: 'infiniband_tier_receive_bytes_total{tier="leaf"}'
        values: 0+360x5
      - series: 'infiniband_tier_transmit_wait_ticks_total{tier="leaf"}'
        values: 0+6600x5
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
      - expr: round(port:infiniband_receive_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{guid="a", port="1"}', value: 5}
      - expr: round(switch:infiniband_receive_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{guid="a"}', value: 5}
      - expr: round(switch:infiniband_transmit_wait_ticks:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{guid="a"}', value: 110}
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
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="a", fabric="east", instance="x", name="old"}'
        values: 0+60x5
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="a", fabric="east", instance="x", name="new"}'
        values: 0+60x5
      - series: 'infiniband_port_transmit_bytes_total{guid="a", port="1", fabric="east", instance="x", name="old"}'
        values: 0+120x5
      - series: >-
          infiniband_port_capacity_bytes_per_second{guid="a", port="1", fabric="east", instance="x",
          name="old"}
        values: 4x5
      - series: 'infiniband_node_info{guid="a", kind="switch", tier="leaf", fabric="east", instance="x", name="old"}'
        values: 1x5
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="a", fabric="east", instance="y", name="new"}'
        values: 0+60x5
      - series: 'infiniband_port_transmit_bytes_total{guid="a", port="1", fabric="east", instance="y", name="new"}'
        values: 0+120x5
      - series: >-
          infiniband_port_capacity_bytes_per_second{guid="a", port="1", fabric="east", instance="y",
          name="new"}
        values: 4x5
      - series: 'infiniband_node_info{guid="a", kind="switch", tier="leaf", fabric="east", instance="y", name="new"}'
        values: 1x5
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="a", fabric="west", instance="z", name="new"}'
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
      - series: 'infiniband_tier_measured_seconds_total{tier="leaf", fabric="east", instance="x"}'
        values: 0+60x5
      - series: 'infiniband_tier_transmit_bytes_total{tier="leaf", fabric="east", instance="x"}'
        values: 0+120x5
      - series: 'infiniband_tier_measured_seconds_total{tier="leaf", fabric="east", instance="y"}'
        values: 0+60x5
      - series: 'infiniband_tier_transmit_bytes_total{tier="leaf", fabric="east", instance="y"}'
        values: 0+120x5
      - series: 'infiniband_tier_measured_seconds_total{tier="leaf", fabric="west", instance="z"}'
        values: 0+60x5
      - series: 'infiniband_tier_transmit_bytes_total{tier="leaf", fabric="west", instance="z"}'
        values: 0+240x5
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

  - name: a tier's worst port may be on any shard
    interval: 1m
    input_series:
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="a", shard="0"}'
        values: 0+60x5
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="a", port="1", shard="0"}'
        values: 0+15x5
      - series: 'infiniband_node_info{guid="a", kind="switch", tier="leaf", shard="0"}'
        values: 1x5
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="b", shard="1"}'
        values: 0+60x5
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="b", port="1", shard="1"}'
        values: 0+30x5
      - series: 'infiniband_node_info{guid="b", kind="switch", tier="leaf", shard="1"}'
        values: 1x5
    promql_expr_test:
      - expr: round(tier:infiniband_transmit_stall:ratio, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{tier="leaf"}', value: 0.5}
      - expr: round(tier:infiniband_transmit_stall_ratio:avg, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{tier="leaf"}', value: 0.375}

  - name: sweeps out of step with scrapes give a steady rate, and stopped sweeps give none
    interval: 1m
    input_series:
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="a"}'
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
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="a"}'
        values: 0+15x12 stale _ _ _ 255+15x20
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

  - name: a renamed node keeps its rate, wherever in the window the name changes
    interval: 30s
    input_series:
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="a", name="old"}'
        values: 0+30x19 stale
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="a", name="new"}'
        values: _x20 600+30x20
      - series: 'infiniband_port_transmit_bytes_total{guid="a", port="1", name="old"}'
        values: 8000+240x19 stale
      - series: 'infiniband_port_transmit_bytes_total{guid="a", port="1", name="new"}'
        values: _x20 12800+240x20
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="b", name="old"}'
        values: 0+30x20 stale
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="b", name="new"}'
        values: _x21 630+30x19
      - series: 'infiniband_port_transmit_bytes_total{guid="b", port="1", name="old"}'
        values: 8000+240x20 stale
      - series: 'infiniband_port_transmit_bytes_total{guid="b", port="1", name="new"}'
        values: _x21 13040+240x19
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="c", name="old"}'
        values: 0+30x21 stale
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="c", name="new"}'
        values: _x22 660+30x18
      - series: 'infiniband_port_transmit_bytes_total{guid="c", port="1", name="old"}'
        values: 8000+240x21 stale
      - series: 'infiniband_port_transmit_bytes_total{guid="c", port="1", name="new"}'
        values: _x22 13280+240x18
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="d", name="old"}'
        values: 0+30x22 stale
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="d", name="new"}'
        values: _x23 690+30x17
      - series: 'infiniband_port_transmit_bytes_total{guid="d", port="1", name="old"}'
        values: 8000+240x22 stale
      - series: 'infiniband_port_transmit_bytes_total{guid="d", port="1", name="new"}'
        values: _x23 13520+240x17
    promql_expr_test:
      - expr: round(min(min_over_time(port:infiniband_transmit_bytes:rate2m[10m])), 1 / 1024)
        eval_time: 15m
        exp_samples:
          - {labels: '{}', value: 8}
      - expr: round(max(max_over_time(port:infiniband_transmit_bytes:rate2m[10m])), 1 / 1024)
        eval_time: 15m
        exp_samples:
          - {labels: '{}', value: 8}
      - expr: min(count_over_time(port:infiniband_transmit_bytes:rate2m[590s]))
        eval_time: 15m
        exp_samples:
          - {labels: '{}', value: 10}

  - name: an exporter of an earlier release has only its own clock, which a restart resets
    interval: 15s
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total'
        values: 0+15x12 stale _ _ _ 1+15x20
      - series: 'infiniband_node_info{guid="a", name="leaf", kind="switch"}'
        values: 1x37
      - series: 'infiniband_port_transmit_bytes_total{guid="a", port="1", name="leaf"}'
        values: 0+120x12 stale _ _ _ 2040+120x20
    promql_expr_test:
      - expr: round(port:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{guid="a", port="1"}', value: 8}
      - expr: round(port:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 9m
        exp_samples:
          - {labels: '{guid="a", port="1"}', value: 8}
