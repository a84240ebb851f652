# The series of --metrics.profile=lean, in which a counter appears with its first error.
rule_files:
  - ../link-alert-rules.yml
  - ../graph-rules.yml
evaluation_interval: 1m
group_eval_order:
  - infiniband-links
  - infiniband-link-errors
  - infiniband-dashboard-errors
  - infiniband-dashboard-congestion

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
