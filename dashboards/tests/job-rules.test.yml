# round() drops the metric's name and floating-point noise.
rule_files:
  - ../job-rules.yml
evaluation_interval: 1m

tests:
  - name: a host's rates and ratios, and its share of its capacity
    interval: 1m
    input_series:
      - series: 'infiniband_host_measured_seconds_total{host="n1"}'
        values: 0+60x5
      - series: 'infiniband_host_transmit_bytes_total{host="n1"}'
        values: 0+240x5
      - series: 'infiniband_host_receive_bytes_total{host="n1"}'
        values: 0+60x5
      - series: 'infiniband_host_transmit_wait_ticks_total{host="n1"}'
        values: 0+120x5
      - series: 'infiniband_host_measured_seconds_total{host="n2"}'
        values: 0+60x5
      - series: 'infiniband_host_transmit_bytes_total{host="n2"}'
        values: 0+60x5
      - series: 'infiniband_host_receive_bytes_total{host="n2"}'
        values: 0+180x5
      - series: 'infiniband_host_transmit_wait_ticks_total{host="n2"}'
        values: 0+60x5
      - series: 'infiniband_host_capacity_bytes_per_second{host="n1"}'
        values: 8x5
      - series: 'infiniband_host_capacity_bytes_per_second{host="n2"}'
        values: 4x5
      - series: 'infiniband_host_transmit_stall_ratio{host="n1"}'
        values: 0.25x5
      - series: 'infiniband_host_transmit_stall_ratio{host="n2"}'
        values: 0.125x5
      - series: 'infiniband_host_receive_stall_ratio{host="n1"}'
        values: 0.25x5
      - series: 'infiniband_host_receive_stall_ratio{host="n2"}'
        values: 0.5x5
    promql_expr_test:
      - expr: round(host:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{host="n1"}', value: 4}
          - {labels: '{host="n2"}', value: 1}
      - expr: round(host:infiniband_receive_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{host="n1"}', value: 1}
          - {labels: '{host="n2"}', value: 3}
      - expr: round(host:infiniband_transmit_wait_ticks:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{host="n1"}', value: 2}
          - {labels: '{host="n2"}', value: 1}
      - expr: round(host:infiniband_transmit_stall_ratio:max, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{host="n1"}', value: 0.25}
          - {labels: '{host="n2"}', value: 0.125}
      - expr: round(host:infiniband_receive_stall_ratio:max, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{host="n1"}', value: 0.25}
          - {labels: '{host="n2"}', value: 0.5}
      - expr: round(host:infiniband_transmit_utilisation:ratio, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{host="n1"}', value: 0.5}
          - {labels: '{host="n2"}', value: 0.25}
      - expr: round(host:infiniband_receive_utilisation:ratio, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{host="n1"}', value: 0.125}
          - {labels: '{host="n2"}', value: 0.75}

  - name: a job's rates and ratios are its exporter's, and its hosts are counted
    interval: 1m
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total'
        values: 0+60x5
      - series: 'infiniband_host_job_info{job_id="7", host="n1"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="7", host="n2"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="9", host="elsewhere"}'
        values: 1x5
      - series: 'infiniband_host_measured_seconds_total{host="n1"}'
        values: 0+60x5
      - series: 'infiniband_host_transmit_bytes_total{host="n1"}'
        values: 0+6000x5
      - series: 'infiniband_job_measured_seconds_total{job_id="7"}'
        values: 0+60x5
      - series: 'infiniband_job_transmit_bytes_total{job_id="7"}'
        values: 0+300x5
      - series: 'infiniband_job_receive_bytes_total{job_id="7"}'
        values: 0+240x5
      - series: 'infiniband_job_transmit_wait_ticks_total{job_id="7"}'
        values: 0+180x5
      - series: 'infiniband_job_transmit_stall_ratio{job_id="7"}'
        values: 0.25x5
      - series: 'infiniband_job_receive_stall_ratio{job_id="7"}'
        values: 0.5x5
      - series: 'infiniband_job_transmit_utilisation_ratio{job_id="7"}'
        values: 0.5x5
      - series: 'infiniband_job_receive_utilisation_ratio{job_id="7"}'
        values: 0.75x5
    promql_expr_test:
      - expr: round(job_id:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 5}
      - expr: round(job_id:infiniband_receive_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 4}
      - expr: round(job_id:infiniband_transmit_wait_ticks:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 3}
      - expr: round(job_id:infiniband_transmit_stall_ratio:max, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 0.25}
      - expr: round(job_id:infiniband_receive_stall_ratio:max, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 0.5}
      - expr: round(job_id:infiniband_transmit_utilisation_ratio:max, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 0.5}
      - expr: round(job_id:infiniband_receive_utilisation_ratio:max, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 0.75}
      - expr: round(job_id:infiniband_hosts:count, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 2}
          - {labels: '{job_id="9"}', value: 1}
      - expr: round(job_id:infiniband_measured_hosts:count, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 1}
          - {labels: '{job_id="9"}', value: 0}

  - name: a job that only another exporter lists gets its hosts' rates and ratios
    interval: 1m
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total{instance="x"}'
        values: 0+60x5
      - series: 'infiniband_host_job_info{job_id="7", host="n1", instance="y"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="7", host="n2", instance="y"}'
        values: 1x5
      - series: 'infiniband_host_measured_seconds_total{host="n1", instance="x"}'
        values: 0+60x5
      - series: 'infiniband_host_transmit_bytes_total{host="n1", instance="x"}'
        values: 0+240x5
      - series: 'infiniband_host_receive_bytes_total{host="n1", instance="x"}'
        values: 0+60x5
      - series: 'infiniband_host_transmit_wait_ticks_total{host="n1", instance="x"}'
        values: 0+120x5
      - series: 'infiniband_host_measured_seconds_total{host="n2", instance="x"}'
        values: 0+60x5
      - series: 'infiniband_host_transmit_bytes_total{host="n2", instance="x"}'
        values: 0+60x5
      - series: 'infiniband_host_receive_bytes_total{host="n2", instance="x"}'
        values: 0+180x5
      - series: 'infiniband_host_transmit_wait_ticks_total{host="n2", instance="x"}'
        values: 0+60x5
      - series: 'infiniband_host_capacity_bytes_per_second{host="n1", instance="x"}'
        values: 8x5
      - series: 'infiniband_host_capacity_bytes_per_second{host="n2", instance="x"}'
        values: 4x5
      - series: 'infiniband_host_transmit_stall_ratio{host="n1", instance="x"}'
        values: 0.25x5
      - series: 'infiniband_host_transmit_stall_ratio{host="n2", instance="x"}'
        values: 0.125x5
      - series: 'infiniband_host_receive_stall_ratio{host="n1", instance="x"}'
        values: 0.25x5
      - series: 'infiniband_host_receive_stall_ratio{host="n2", instance="x"}'
        values: 0.5x5
    promql_expr_test:
      - expr: round(job_id:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 5}
      - expr: round(job_id:infiniband_receive_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 4}
      - expr: round(job_id:infiniband_transmit_wait_ticks:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 3}
      - expr: round(job_id:infiniband_transmit_stall_ratio:max, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 0.25}
      - expr: round(job_id:infiniband_receive_stall_ratio:max, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 0.5}
      - expr: round(job_id:infiniband_transmit_utilisation_ratio:max, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 0.5}
      - expr: round(job_id:infiniband_receive_utilisation_ratio:max, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 0.75}

  - name: a job listed by an exporter that sweeps only switches gets its hosts' rates, and keeps its own stall
    interval: 1m
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total{instance="x"}'
        values: 0+60x5
      - series: 'infiniband_exporter_sweep_clock_seconds_total{instance="y"}'
        values: 0+60x5
      - series: 'infiniband_host_measured_seconds_total{host="n1", instance="x"}'
        values: 0+60x5
      - series: 'infiniband_host_transmit_bytes_total{host="n1", instance="x"}'
        values: 0+240x5
      - series: 'infiniband_host_transmit_wait_ticks_total{host="n1", instance="x"}'
        values: 0+120x5
      - series: 'infiniband_host_receive_stall_ratio{host="n1", instance="x"}'
        values: 0.5x5
      - series: 'infiniband_host_job_info{job_id="7", host="n1", instance="y"}'
        values: _x3 1x2
      - series: 'infiniband_host_receive_stall_ratio{host="n1", instance="y"}'
        values: 0.5x5
      - series: 'infiniband_job_receive_stall_ratio{job_id="7", instance="y"}'
        values: _x4 0.125x1
    promql_expr_test:
      - expr: round(job_id:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 4}
      - expr: round(job_id:infiniband_transmit_wait_ticks:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 2}
      - expr: round(job_id:infiniband_receive_stall_ratio:max, 1 / 1024)
        eval_time: 3m
        exp_samples: []
      - expr: round(job_id:infiniband_receive_stall_ratio:max, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 0.125}

  - name: a job listed by an exporter that drops bytes gets its hosts' bytes, and keeps its own waits
    interval: 1m
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total{instance="x"}'
        values: 0+60x5
      - series: 'infiniband_exporter_sweep_clock_seconds_total{instance="y"}'
        values: 0+60x5
      - series: 'infiniband_host_measured_seconds_total{host="n1", instance="x"}'
        values: 0+60x5
      - series: 'infiniband_host_transmit_bytes_total{host="n1", instance="x"}'
        values: 0+240x5
      - series: 'infiniband_host_transmit_wait_ticks_total{host="n1", instance="x"}'
        values: 0+120x5
      - series: 'infiniband_host_receive_stall_ratio{host="n1", instance="x"}'
        values: 0.5x5
      - series: 'infiniband_host_job_info{job_id="7", host="n1", instance="y"}'
        values: _x3 1x2
      - series: 'infiniband_host_transmit_wait_ticks_total{host="n1", instance="y"}'
        values: 0+120x5
      - series: 'infiniband_job_measured_seconds_total{job_id="7", instance="y"}'
        values: _x3 0+60x2
      - series: 'infiniband_job_transmit_wait_ticks_total{job_id="7", instance="y"}'
        values: _x3 0+60x2
    promql_expr_test:
      - expr: round(job_id:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 4}
      - expr: round(job_id:infiniband_transmit_wait_ticks:rate2m, 1 / 1024)
        eval_time: 3m
        exp_samples: []
      - expr: round(job_id:infiniband_transmit_wait_ticks:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 1}

  - name: a job that awaits its first sweep does not get its host's earlier traffic
    interval: 1m
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total{instance="x"}'
        values: 0+60x5
      - series: 'infiniband_exporter_sweep_clock_seconds_total{instance="y"}'
        values: 0+60x5
      - series: 'infiniband_host_measured_seconds_total{host="n1", instance="x"}'
        values: 0+60x5
      - series: 'infiniband_host_transmit_bytes_total{host="n1", instance="x"}'
        values: 0+240x5
      - series: 'infiniband_host_transmit_wait_ticks_total{host="n1", instance="x"}'
        values: 0+120x5
      - series: 'infiniband_host_receive_stall_ratio{host="n1", instance="x"}'
        values: 0.5x5
      - series: 'infiniband_host_job_info{job_id="7", host="n1", instance="x"}'
        values: _x5 1
    promql_expr_test:
      - expr: job_id:infiniband_transmit_bytes:rate2m
        eval_time: 5m
        exp_samples: []
      - expr: job_id:infiniband_transmit_wait_ticks:rate2m
        eval_time: 5m
        exp_samples: []
      - expr: job_id:infiniband_receive_stall_ratio:max
        eval_time: 5m
        exp_samples: []

  - name: a new job has its own rate from its second scrape, and never its host's earlier traffic
    interval: 30s
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total'
        values: 0+30x10
      - series: 'infiniband_host_measured_seconds_total{host="n1"}'
        values: 0+30x10
      - series: 'infiniband_host_transmit_bytes_total{host="n1"}'
        values: 0+3000x5 15060+60x4
      - series: 'infiniband_host_job_info{job_id="7", host="n1"}'
        values: _x6 1x4
      - series: 'infiniband_job_measured_seconds_total{job_id="7"}'
        values: _x6 0+30x4
      - series: 'infiniband_job_transmit_bytes_total{job_id="7"}'
        values: _x6 0+60x4
    promql_expr_test:
      - expr: job_id:infiniband_transmit_bytes:rate2m
        eval_time: 3m
        exp_samples: []
      - expr: round(job_id:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 4m
        exp_samples:
          - {labels: '{job_id="7"}', value: 2}
      - expr: round(job_id:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 2}

  - name: jobs share a host until one ends
    interval: 1m
    input_series:
      - series: 'infiniband_host_job_info{job_id="7", host="n1"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="7", host="n2"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="8", host="n2"}'
        values: 1x4 stale
    promql_expr_test:
      - expr: round(job_id:infiniband_shared_hosts:count, 1 / 1024)
        eval_time: 4m
        exp_samples:
          - {labels: '{job_id="7"}', value: 1}
          - {labels: '{job_id="8"}', value: 1}
      - expr: round(job_id:infiniband_shared_hosts:count, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 0}

  - name: two exporters count once, even when they disagree about names
    interval: 1m
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total{instance="x"}'
        values: 0+60x5
      - series: 'infiniband_host_job_info{job_id="7", host="n1", instance="x", job_name="old", user="user1"}'
        values: 1x5
      - series: 'infiniband_host_measured_seconds_total{host="n1", instance="x"}'
        values: 0+60x5
      - series: 'infiniband_host_transmit_bytes_total{host="n1", instance="x"}'
        values: 0+60x5
      - series: 'infiniband_job_measured_seconds_total{job_id="7", instance="x"}'
        values: 0+60x5
      - series: 'infiniband_job_transmit_bytes_total{job_id="7", instance="x"}'
        values: 0+60x5
      - series: 'infiniband_job_receive_stall_ratio{job_id="7", instance="x"}'
        values: 0.25x5
      - series: 'infiniband_exporter_sweep_clock_seconds_total{instance="y"}'
        values: 0+60x5
      - series: 'infiniband_host_job_info{job_id="7", host="n1", instance="y", job_name="new", user="user1"}'
        values: 1x5
      - series: 'infiniband_host_measured_seconds_total{host="n1", instance="y"}'
        values: 0+60x5
      - series: 'infiniband_host_transmit_bytes_total{host="n1", instance="y"}'
        values: 0+60x5
      - series: 'infiniband_job_measured_seconds_total{job_id="7", instance="y"}'
        values: 0+60x5
      - series: 'infiniband_job_transmit_bytes_total{job_id="7", instance="y"}'
        values: 0+60x5
      - series: 'infiniband_job_receive_stall_ratio{job_id="7", instance="y"}'
        values: 0.25x5
    promql_expr_test:
      - expr: round(host:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{host="n1"}', value: 1}
      - expr: round(job_id:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 1}
      - expr: round(job_id:infiniband_receive_stall_ratio:max, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 0.25}
      - expr: round(job_id:infiniband_shared_hosts:count, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 0}
      - expr: count by (job_id, user) (job_id:infiniband_job_info:max)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7", user="user1"}', value: 1}

  - name: fabrics stay apart, even with the same hosts and job ids
    interval: 1m
    input_series:
      - series: 'infiniband_host_job_info{job_id="7", host="n1", fabric="east"}'
        values: 1x5
      - series: 'infiniband_job_measured_seconds_total{fabric="east", job_id="7"}'
        values: 0+60x5
      - series: 'infiniband_job_transmit_bytes_total{fabric="east", job_id="7"}'
        values: 0+60x5
      - series: 'infiniband_job_receive_stall_ratio{fabric="east", job_id="7"}'
        values: 0.25x5
      - series: 'infiniband_host_job_info{job_id="7", host="n1", fabric="west"}'
        values: 1x5
      - series: 'infiniband_job_measured_seconds_total{fabric="west", job_id="7"}'
        values: 0+60x5
      - series: 'infiniband_job_transmit_bytes_total{fabric="west", job_id="7"}'
        values: 0+600x5
      - series: 'infiniband_job_receive_stall_ratio{fabric="west", job_id="7"}'
        values: 0.5x5
    promql_expr_test:
      - expr: round(job_id:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{fabric="east", job_id="7"}', value: 1}
          - {labels: '{fabric="west", job_id="7"}', value: 10}
      - expr: round(job_id:infiniband_receive_stall_ratio:max, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{fabric="east", job_id="7"}', value: 0.25}
          - {labels: '{fabric="west", job_id="7"}', value: 0.5}
      - expr: round(job_id:infiniband_shared_hosts:count, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{fabric="east", job_id="7"}', value: 0}
          - {labels: '{fabric="west", job_id="7"}', value: 0}

  - name: sweeps out of step with scrapes give a steady rate, and stopped sweeps give none
    interval: 1m
    input_series:
      - series: 'infiniband_job_measured_seconds_total{job_id="7"}'
        values: 0 50 100 150 200 300 300 300
      - series: 'infiniband_job_transmit_bytes_total{job_id="7"}'
        values: 0 400 800 1200 1600 2400 2400 2400
    promql_expr_test:
      - expr: round(job_id:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 4m
        exp_samples:
          - {labels: '{job_id="7"}', value: 8}
      - expr: round(job_id:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 8}
      - expr: job_id:infiniband_transmit_bytes:rate2m
        eval_time: 7m
        exp_samples: []

  - name: a restart of the exporter makes neither a dip nor a spike
    interval: 15s
    input_series:
      - series: 'infiniband_job_measured_seconds_total{job_id="7"}'
        values: 0+15x12 stale _ _ _ 1+15x20
      - series: 'infiniband_job_transmit_bytes_total{job_id="7"}'
        values: 0+120x12 stale _ _ _ 8+120x20
    promql_expr_test:
      - expr: round(min_over_time(job_id:infiniband_transmit_bytes:rate2m[8m]), 1 / 1024)
        eval_time: 9m
        exp_samples:
          - {labels: '{job_id="7"}', value: 8}
      - expr: round(max_over_time(job_id:infiniband_transmit_bytes:rate2m[8m]), 1 / 1024)
        eval_time: 9m
        exp_samples:
          - {labels: '{job_id="7"}', value: 8}

  - name: the query for exporters that each watch their own host
    interval: 1m
    input_series:
      - series: 'infiniband_host_job_info{job_id="7", host="n1", instance="x"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="8", host="n1", instance="x"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="7", host="n2", instance="y"}'
        values: 1x5
      - series: 'infiniband_local_transmit_bytes_total{instance="x"}'
        values: 0+60x5
      - series: 'infiniband_local_transmit_bytes_total{instance="y"}'
        values: 0+120x5
    promql_expr_test:
      - expr: |
          sum by (job_id) (
            infiniband_host_job_info
            * on (instance) group_left () sum by (instance) (rate(infiniband_local_transmit_bytes_total[2m]))
          )
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 3}
          - {labels: '{job_id="8"}', value: 1}

  - name: the share of time held up counts once with two exporters, and names the root as a port
    interval: 1m
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total{instance="x"}'
        values: 0+60x5
      - series: 'infiniband_job_held_seconds_total{instance="x", job_id="7"}'
        values: 0+30x5
      - series: 'infiniband_job_held_by_root_seconds_total{instance="x", job_id="7", root_guid="a", root_port="3"}'
        values: 0+15x5
      - series: 'infiniband_exporter_sweep_clock_seconds_total{instance="y"}'
        values: 0+60x5
      - series: 'infiniband_job_held_seconds_total{instance="y", job_id="7"}'
        values: 0+30x5
      - series: 'infiniband_job_held_by_root_seconds_total{instance="y", job_id="7", root_guid="a", root_port="3"}'
        values: 0+15x5
    promql_expr_test:
      - expr: job_id:infiniband_held_seconds:rate2m
        eval_time: 5m
        exp_samples:
          - {labels: 'job_id:infiniband_held_seconds:rate2m{job_id="7"}', value: 0.5}
      - expr: job_id_port:infiniband_held_seconds:rate2m
        eval_time: 5m
        exp_samples:
          - {labels: 'job_id_port:infiniband_held_seconds:rate2m{job_id="7", guid="a", port="3"}', value: 0.25}
