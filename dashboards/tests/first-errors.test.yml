# The series of --metrics.profile=lean, in which a counter appears with its first error.
rule_files:
  - ../link-alert-rules.yml
  - ../congestion-alert-rules.yml
  - ../graph-rules.yml
evaluation_interval: 1m
group_eval_order:
  - infiniband-links
  - infiniband-link-errors
  - infiniband-waits
  - infiniband-dashboard-errors
  - infiniband-dashboard-roots

tests:
  - name: first errors count in full and for five minutes, also if they came while either side was down
    interval: 30s
    input_series:
      - series: 'infiniband_port_all_errors_total{guid="a", port="1"}'
        values: 0x19 7x20
      - series: 'infiniband_port_errors_total{guid="a", port="1", counter="symbol_error"}'
        values: _x20 7x20
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="1", counter="symbol_error"}'
        values: _x20 7x20
      - series: 'infiniband_port_all_errors_total{guid="a", port="2"}'
        values: 0x16 stale _ _ 9x20
      - series: 'infiniband_port_errors_total{guid="a", port="2", counter="symbol_error"}'
        values: _x20 9x20
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="2", counter="symbol_error"}'
        values: _x20 9x20
      - series: 'infiniband_port_all_errors_total{guid="a", port="3"}'
        values: 0x16 _ _ _ 4 6x19
      - series: 'infiniband_port_errors_total{guid="a", port="3", counter="symbol_error"}'
        values: _x20 4 6x19
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="3", counter="symbol_error"}'
        values: _x20 4 6x19
      - series: 'infiniband_port_all_errors_total{guid="a", port="4"}'
        values: 0x40
    promql_expr_test:
      - expr: port_counter:infiniband_errors:increase5m
        eval_time: 9m
        exp_samples: []
      - expr: round(port_counter:infiniband_errors:increase5m, 1 / 1024)
        eval_time: 11m
        exp_samples:
          - {labels: '{guid="a", port="1", counter="symbol_error"}', value: 7}
          - {labels: '{guid="a", port="2", counter="symbol_error"}', value: 9}
          - {labels: '{guid="a", port="3", counter="symbol_error"}', value: 6}
      - expr: round(port_counter:infiniband_errors:increase5m, 1 / 1024)
        eval_time: 13m
        exp_samples:
          - {labels: '{guid="a", port="1", counter="symbol_error"}', value: 7}
          - {labels: '{guid="a", port="2", counter="symbol_error"}', value: 9}
          - {labels: '{guid="a", port="3", counter="symbol_error"}', value: 6}
      - expr: port_counter:infiniband_errors:increase5m
        eval_time: 16m
        exp_samples: []

  - name: old errors are not new to a new Prometheus, a new name, a second exporter or a counter that goes
    interval: 30s
    input_series:
      - series: 'infiniband_port_all_errors_total{guid="a", port="1"}'
        values: _x20 7x20
      - series: 'infiniband_port_errors_total{guid="a", port="1", counter="symbol_error"}'
        values: _x20 7x20
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="1", counter="symbol_error"}'
        values: _x20 7x20
      - series: 'infiniband_port_all_errors_total{guid="a", port="2", name="old"}'
        values: 5x19 stale
      - series: 'infiniband_port_errors_total{guid="a", port="2", name="old", counter="symbol_error"}'
        values: 5x19 stale
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="2", name="old", counter="symbol_error"}'
        values: 5x19 stale
      - series: 'infiniband_port_all_errors_total{guid="a", port="2", name="new"}'
        values: _x20 5x20
      - series: 'infiniband_port_errors_total{guid="a", port="2", name="new", counter="symbol_error"}'
        values: _x20 5x20
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="2", name="new", counter="symbol_error"}'
        values: _x20 5x20
      - series: 'infiniband_port_all_errors_total{guid="a", port="3", instance="x"}'
        values: 5x40
      - series: 'infiniband_port_errors_total{guid="a", port="3", instance="x", counter="symbol_error"}'
        values: 5x40
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="3", instance="x", counter="symbol_error"}'
        values: 5x40
      - series: 'infiniband_port_all_errors_total{guid="a", port="3", instance="y"}'
        values: _x20 5x20
      - series: 'infiniband_port_errors_total{guid="a", port="3", instance="y", counter="symbol_error"}'
        values: _x20 5x20
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="3", instance="y", counter="symbol_error"}'
        values: _x20 5x20
      - series: 'infiniband_port_all_errors_total{guid="a", port="4"}'
        values: 5x19 0x20
      - series: 'infiniband_port_errors_total{guid="a", port="4", counter="symbol_error"}'
        values: 5x19 stale
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="4", counter="symbol_error"}'
        values: 5x19 stale
    promql_expr_test:
      - expr: last_over_time(port_counter:infiniband_errors:increase5m[1h])
        eval_time: 20m
        exp_samples: []

  - name: a port's first drop counts among its drops, and its first recoveries can fire
    interval: 30s
    input_series:
      - series: 'infiniband_port_all_errors_total{guid="a", port="1"}'
        values: 0x19 1x9 2x60
      - series: 'infiniband_port_errors_total{guid="a", port="1", counter="link_downed"}'
        values: _x20 1x9 2x60
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="1", counter="link_downed"}'
        values: _x20 1x9 2x60
      - series: 'infiniband_port_all_errors_total{guid="a", port="2"}'
        values: 0x19 3x70
      - series: 'infiniband_port_errors_total{guid="a", port="2", counter="link_error_recovery"}'
        values: _x20 3x70
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="2", counter="link_error_recovery"}'
        values: _x20 3x70
    promql_expr_test:
      - expr: round(port:infiniband_link_downs:delta2m, 1 / 1024)
        eval_time: 11m
        exp_samples:
          - {labels: '{guid="a", port="1"}', value: 1}
      - expr: port:infiniband_link_downs:delta2m
        eval_time: 13m
        exp_samples: []
      - expr: round(port:infiniband_link_downs:changes30m, 1 / 1024)
        eval_time: 12m
        exp_samples:
          - {labels: '{guid="a", port="1"}', value: 1}
      - expr: round(port:infiniband_link_downs:changes30m, 1 / 1024)
        eval_time: 38m
        exp_samples:
          - {labels: '{guid="a", port="1"}', value: 2}
      - expr: round(port:infiniband_link_downs:changes30m, 1 / 1024)
        eval_time: 42m
        exp_samples:
          - {labels: '{guid="a", port="1"}', value: 1}
      - expr: count by (alertname, port) (ALERTS{alertstate="firing"})
        eval_time: 14m
        exp_samples:
          - {labels: '{alertname="InfinibandLinkUnstable", port="2"}', value: 1}

  - name: a root's first episode counts, unless it may be older than the scrapes
    interval: 1m
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total'
        values: 0+60x20
      - series: 'infiniband_congestion_root_seconds_total{guid="a", port="1"}'
        values: _x10 75x10
      - series: 'infiniband_congestion_root_seconds_total{guid="a", port="2"}'
        values: 75x20
    promql_expr_test:
      - expr: top_port:infiniband_congestion_root_seconds:rate5m
        eval_time: 2m
        exp_samples: []
      - expr: round(top_port:infiniband_congestion_root_seconds:rate5m, 1 / 1024)
        eval_time: 12m
        exp_samples:
          - {labels: '{guid="a", port="1"}', value: 0.25}
      - expr: top_port:infiniband_congestion_root_seconds:rate5m
        eval_time: 16m
        exp_samples: []

  - name: a first error does not hide the larger count under a new name
    interval: 30s
    input_series:
      - series: 'infiniband_port_all_errors_total{guid="a", port="1", name="o"}'
        values: 0x19 1 stale
      - series: 'infiniband_port_errors_total{guid="a", port="1", name="o", counter="link_error_recovery"}'
        values: 0x19 1 stale
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="1", name="o", counter="link_error_recovery"}'
        values: _x20 1 stale
      - series: 'infiniband_port_all_errors_total{guid="a", port="1", name="n"}'
        values: _x21 1 9x30
      - series: 'infiniband_port_errors_total{guid="a", port="1", name="n", counter="link_error_recovery"}'
        values: _x21 1 9x30
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="1", name="n", counter="link_error_recovery"}'
        values: _x21 1 9x30
      - series: 'infiniband_port_all_errors_total{guid="a", port="2", name="o"}'
        values: 0x19 1 stale
      - series: 'infiniband_port_errors_total{guid="a", port="2", name="o", counter="port_xmit_discards"}'
        values: 0x19 1 stale
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="2", name="o", counter="port_xmit_discards"}'
        values: _x20 1 stale
      - series: 'infiniband_port_all_errors_total{guid="a", port="2", name="n"}'
        values: _x21 1 9x30
      - series: 'infiniband_port_errors_total{guid="a", port="2", name="n", counter="port_xmit_discards"}'
        values: _x21 1 9x30
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="2", name="n", counter="port_xmit_discards"}'
        values: _x21 1 9x30
    promql_expr_test:
      - expr: round(port:infiniband_link_recoveries:increase5m)
        eval_time: 14m
        exp_samples:
          - {labels: '{guid="a", port="1", counter="link_error_recovery"}', value: 9}
      - expr: round(port_counter:infiniband_errors:increase5m)
        eval_time: 14m
        exp_samples:
          - {labels: '{guid="a", port="1", counter="link_error_recovery"}', value: 9}
          - {labels: '{guid="a", port="2", counter="port_xmit_discards"}', value: 9}
      - expr: round(port:infiniband_transmit_discards:increase5m)
        eval_time: 14m
        exp_samples:
          - {labels: '{guid="a", port="2"}', value: 9}
      - expr: count by (alertname) (ALERTS{alertname="InfinibandLinkUnstable", alertstate="firing"})
        eval_time: 14m
        exp_samples:
          - {labels: '{alertname="InfinibandLinkUnstable"}', value: 1}

  - name: a first symbol error does not hold back the alert on those under a new name
    interval: 30s
    input_series:
      - series: 'infiniband_port_all_errors_total{guid="a", port="1", name="o"}'
        values: 0x19 1 stale
      - series: 'infiniband_port_errors_total{guid="a", port="1", name="o", counter="symbol_error"}'
        values: _x20 1 stale
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="1", name="o", counter="symbol_error"}'
        values: _x20 1 stale
      - series: 'infiniband_port_all_errors_total{guid="a", port="1", name="n"}'
        values: _x21 1 81x30
      - series: 'infiniband_port_errors_total{guid="a", port="1", name="n", counter="symbol_error"}'
        values: _x21 1 81x30
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="1", name="n", counter="symbol_error"}'
        values: _x21 1 81x30
    promql_expr_test:
      - expr: count by (alertname) (ALERTS)
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="InfinibandSymbolErrors"}', value: 1}

  - name: a shard's failed scrape does not make a root's old seconds new
    interval: 1m
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total{shard="0"}'
        values: 0+60x20
      - series: 'infiniband_exporter_sweep_clock_seconds_total{shard="1"}'
        values: 0+60x7 stale 540+60x11
      - series: 'infiniband_congestion_root_seconds_total{shard="1", guid="a", port="1"}'
        values: 9000x7 stale 9000x11
      - series: 'infiniband_congestion_root_seconds_total{shard="1", guid="a", port="2", name="n"}'
        values: _x15 75x5
    promql_expr_test:
      - expr: top_port:infiniband_congestion_root_seconds:rate5m
        eval_time: 13m
        exp_samples: []
      - expr: round(max_over_time(top_port:infiniband_congestion_root_seconds:rate5m[1h]), 1 / 1024)
        eval_time: 20m
        exp_samples:
          - {labels: '{guid="a", port="2"}', value: 0.25}

  - name: a first drop after a long gap counts as it does with the zeros of port 2
    interval: 1m
    input_series:
      - series: 'infiniband_exporter_errors_read_ports{counter="link_downed"}'
        values: 8x45
      - series: 'infiniband_port_all_errors_total{guid="a", port="1"}'
        values: 0x4 stale _x5 1+1x4 5x30
      - series: 'infiniband_port_errors_total{guid="a", port="1", counter="link_downed"}'
        values: _x11 1+1x4 5x30
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="1", counter="link_downed"}'
        values: _x11 1+1x4 5x30
      - series: 'infiniband_port_all_errors_total{guid="a", port="2"}'
        values: 0x4 stale _x5 1+1x4 5x30
      - series: 'infiniband_port_errors_total{guid="a", port="2", counter="link_downed"}'
        values: 0x4 stale _x5 1+1x4 5x30
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="2", counter="link_downed"}'
        values: _x11 1+1x4 5x30
    promql_expr_test:
      - expr: round(port:infiniband_link_downs:changes30m)
        eval_time: 18m
        exp_samples:
          - {labels: '{guid="a", port="1"}', value: 5}
          - {labels: '{guid="a", port="2"}', value: 5}
      - expr: count by (alertname, port) (ALERTS)
        eval_time: 18m
        exp_samples:
          - {labels: '{alertname="InfinibandLinkFlapping", port="1"}', value: 1}
          - {labels: '{alertname="InfinibandLinkFlapping", port="2"}', value: 1}
      - expr: round(port:infiniband_link_downs:changes30m)
        eval_time: 36m
        exp_samples:
          - {labels: '{guid="a", port="1"}', value: 4}
          - {labels: '{guid="a", port="2"}', value: 4}

  - name: a counter that was not read before brings no new errors, until a port has its first
    interval: 30s
    input_series:
      - series: 'infiniband_exporter_errors_read_ports{counter="link_error_recovery"}'
        values: _x20 8x40
      - series: 'infiniband_exporter_errors_read_ports{counter="link_downed"}'
        values: _x20 8x40
      - series: 'infiniband_exporter_errors_read_ports{counter="symbol_error"}'
        values: 8x60
      - series: 'infiniband_exporter_errors_read_ports{counter="link_downed", instance="y"}'
        values: 8x60
      - series: 'infiniband_port_all_errors_total{guid="a", port="1"}'
        values: 40x60
      - series: 'infiniband_port_errors_total{guid="a", port="1", counter="link_error_recovery"}'
        values: _x20 40x40
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="1", counter="link_error_recovery"}'
        values: _x20 40x40
      - series: 'infiniband_port_all_errors_total{guid="a", port="2"}'
        values: 40x60
      - series: 'infiniband_port_errors_total{guid="a", port="2", counter="link_downed"}'
        values: _x20 40x40
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="2", counter="link_downed"}'
        values: _x20 40x40
      - series: 'infiniband_port_all_errors_total{guid="a", port="3"}'
        values: 0x29 1x30
      - series: 'infiniband_port_errors_total{guid="a", port="3", counter="link_downed"}'
        values: _x30 1x30
      - series: 'infiniband_port_nonzero_errors_total{guid="a", port="3", counter="link_downed"}'
        values: _x30 1x30
    promql_expr_test:
      - expr: last_over_time(port_counter:infiniband_errors:increase5m[1h])
        eval_time: 14m
        exp_samples: []
      - expr: last_over_time(port:infiniband_link_downs:delta2m[1h])
        eval_time: 14m
        exp_samples: []
      - expr: last_over_time(port:infiniband_link_downs:changes30m[1h])
        eval_time: 14m
        exp_samples: []
      - expr: last_over_time(ALERTS[1h])
        eval_time: 14m
        exp_samples: []
      - expr: round(port_counter:infiniband_errors:increase5m)
        eval_time: 16m
        exp_samples:
          - {labels: '{guid="a", port="3", counter="link_downed"}', value: 1}
      - expr: round(port:infiniband_link_downs:delta2m)
        eval_time: 16m
        exp_samples:
          - {labels: '{guid="a", port="3"}', value: 1}
      - expr: round(port:infiniband_link_downs:changes30m)
        eval_time: 16m
        exp_samples:
          - {labels: '{guid="a", port="3"}', value: 1}
