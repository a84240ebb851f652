# round() drops the metric's name and floating-point noise.
rule_files:
  - ../job-rules.yml
evaluation_interval: 1m

tests:
  - name: a job's traffic is that of every port of every adapter of its hosts
    interval: 1m
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total'
        values: 0+60x5
      - series: 'infiniband_node_info{guid="a1", host="n1"}'
        values: 1x5
      - series: 'infiniband_node_info{guid="a2", host="n1"}'
        values: 1x5
      - series: 'infiniband_node_info{guid="b", host="n2"}'
        values: 1x5
      - series: 'infiniband_node_info{guid="c", host="n3"}'
        values: 1x5
      - series: 'infiniband_node_info{guid="d", host="n4"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="7", host="n1"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="7", host="n2"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="8", host="n3"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="9", host="elsewhere"}'
        values: 1x5
      - series: 'infiniband_port_transmit_bytes_total{guid="a1", port="1"}'
        values: 0+60x5
      - series: 'infiniband_port_transmit_bytes_total{guid="a1", port="2"}'
        values: 0+120x5
      - series: 'infiniband_port_transmit_bytes_total{guid="a2", port="1"}'
        values: 0+240x5
      - series: 'infiniband_port_transmit_bytes_total{guid="b", port="1"}'
        values: 0+480x5
      - series: 'infiniband_port_transmit_bytes_total{guid="c", port="1"}'
        values: 5x5
      - series: 'infiniband_port_transmit_bytes_total{guid="d", port="1"}'
        values: 0+960x5
      - series: 'infiniband_port_receive_bytes_total{guid="a1", port="1"}'
        values: 0+180x5
      - series: 'infiniband_port_receive_bytes_total{guid="b", port="1"}'
        values: 0+600x5
    promql_expr_test:
      - expr: round(job_id:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 15}
          - {labels: '{job_id="8"}', value: 0}
      - expr: round(job_id:infiniband_receive_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 13}
      - expr: round(job_id:infiniband_hosts:count, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 2}
          - {labels: '{job_id="8"}', value: 1}
          - {labels: '{job_id="9"}', value: 1}
      - expr: round(job_id:infiniband_measured_hosts:count, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 2}
          - {labels: '{job_id="8"}', value: 1}
          - {labels: '{job_id="9"}', value: 0}

  - name: a job's stall is that of its worst port, and is left out where only ticks are known
    interval: 1m
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total'
        values: 0+60x5
      - series: 'infiniband_node_info{guid="a", host="n1"}'
        values: 1x5
      - series: 'infiniband_node_info{guid="b", host="n2"}'
        values: 1x5
      - series: 'infiniband_node_info{guid="c", host="n3"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="7", host="n1"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="7", host="n2"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="8", host="n3"}'
        values: 1x5
      - series: 'infiniband_link_info{guid="s", port="1", peer_guid="a", peer_kind="adapter"}'
        values: 1x5
      - series: 'infiniband_link_info{guid="s", port="2", peer_guid="b", peer_kind="adapter"}'
        values: 1x5
      - series: 'infiniband_link_info{guid="s", port="3", peer_guid="c", peer_kind="adapter"}'
        values: 1x5
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="s", port="1"}'
        values: 0+15x5
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="s", port="2"}'
        values: 0+30x5
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="s", port="3"}'
        values: 0x5
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="s", port="4"}'
        values: 0+45x5
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="a", port="1"}'
        values: 0+15x5
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="b", port="1"}'
        values: 0+7.5x5
      - series: 'infiniband_port_transmit_wait_ticks_total{guid="a", port="1"}'
        values: 0+120x5
      - series: 'infiniband_port_transmit_wait_ticks_total{guid="b", port="1"}'
        values: 0+60x5
      - series: 'infiniband_port_transmit_wait_ticks_total{guid="c", port="1"}'
        values: 0+600x5
    promql_expr_test:
      - expr: round(job_id:infiniband_receive_stall_ratio:max, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 0.5}
          - {labels: '{job_id="8"}', value: 0}
      - expr: round(job_id:infiniband_transmit_stall_ratio:max, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 0.25}
      - expr: round(job_id:infiniband_transmit_wait_ticks:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 3}
          - {labels: '{job_id="8"}', value: 10}

  - name: jobs that share a host each get all of its traffic, until they end
    interval: 1m
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total'
        values: 0+60x5
      - series: 'infiniband_node_info{guid="a", host="n1"}'
        values: 1x5
      - series: 'infiniband_node_info{guid="b", host="n2"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="7", host="n1"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="7", host="n2"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="8", host="n2"}'
        values: 1x4 stale
      - series: 'infiniband_port_transmit_bytes_total{guid="a", port="1"}'
        values: 0+60x5
      - series: 'infiniband_port_transmit_bytes_total{guid="b", port="1"}'
        values: 0+120x5
    promql_expr_test:
      - expr: round(job_id:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 4m
        exp_samples:
          - {labels: '{job_id="7"}', value: 3}
          - {labels: '{job_id="8"}', value: 2}
      - expr: round(job_id:infiniband_shared_hosts:count, 1 / 1024)
        eval_time: 4m
        exp_samples:
          - {labels: '{job_id="7"}', value: 1}
          - {labels: '{job_id="8"}', value: 1}
      - expr: round(job_id:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 3}
      - expr: round(job_id:infiniband_shared_hosts:count, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 0}

  - name: two exporters count once, even when they disagree about names
    interval: 1m
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total{instance="x"}'
        values: 0+60x5
      - series: 'infiniband_node_info{instance="x", name="old", guid="a", host="n1"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="7", host="n1", instance="x", job_name="old", user="user1"}'
        values: 1x5
      - series: 'infiniband_port_transmit_bytes_total{instance="x", name="old", guid="a", port="1"}'
        values: 0+60x5
      - series: 'infiniband_link_info{instance="x", name="old", guid="s", port="1", peer_guid="a", peer_kind="adapter"}'
        values: 1x5
      - series: 'infiniband_port_transmit_wait_seconds_total{instance="x", name="old", guid="s", port="1"}'
        values: 0+15x5
      - series: 'infiniband_exporter_sweep_clock_seconds_total{instance="y"}'
        values: 0+60x5
      - series: 'infiniband_node_info{instance="y", name="new", guid="a", host="n1"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="7", host="n1", instance="y", job_name="new", user="user1"}'
        values: 1x5
      - series: 'infiniband_port_transmit_bytes_total{instance="y", name="new", guid="a", port="1"}'
        values: 0+60x5
      - series: 'infiniband_link_info{instance="y", name="new", guid="s", port="1", peer_guid="a", peer_kind="adapter"}'
        values: 1x5
      - series: 'infiniband_port_transmit_wait_seconds_total{instance="y", name="new", guid="s", port="1"}'
        values: 0+15x5
    promql_expr_test:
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

  - name: fabrics stay apart, even with the same GUIDs, hosts and job ids
    interval: 1m
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total{fabric="east"}'
        values: 0+60x5
      - series: 'infiniband_node_info{fabric="east", guid="a", host="n1"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="7", host="n1", fabric="east"}'
        values: 1x5
      - series: 'infiniband_port_transmit_bytes_total{fabric="east", guid="a", port="1"}'
        values: 0+60x5
      - series: 'infiniband_link_info{fabric="east", guid="s", port="1", peer_guid="a", peer_kind="adapter"}'
        values: 1x5
      - series: 'infiniband_port_transmit_wait_seconds_total{fabric="east", guid="s", port="1"}'
        values: 0+15x5
      - series: 'infiniband_exporter_sweep_clock_seconds_total{fabric="west"}'
        values: 0+60x5
      - series: 'infiniband_node_info{fabric="west", guid="a", host="n1"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="7", host="n1", fabric="west"}'
        values: 1x5
      - series: 'infiniband_port_transmit_bytes_total{fabric="west", guid="a", port="1"}'
        values: 0+600x5
      - series: 'infiniband_link_info{fabric="west", guid="s", port="1", peer_guid="a", peer_kind="adapter"}'
        values: 1x5
      - series: 'infiniband_port_transmit_wait_seconds_total{fabric="west", guid="s", port="1"}'
        values: 0+30x5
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

  - name: a job's utilisation is that of its busiest host, over all of that host's ports
    interval: 1m
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total'
        values: 0+60x5
      - series: 'infiniband_node_info{guid="a", host="n1"}'
        values: 1x5
      - series: 'infiniband_node_info{guid="b", host="n2"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="7", host="n1"}'
        values: 1x5
      - series: 'infiniband_host_job_info{job_id="7", host="n2"}'
        values: 1x5
      - series: 'infiniband_port_capacity_bytes_per_second{guid="a", port="1"}'
        values: 4x5
      - series: 'infiniband_port_capacity_bytes_per_second{guid="a", port="2"}'
        values: 4x5
      - series: 'infiniband_port_capacity_bytes_per_second{guid="b", port="1"}'
        values: 4x5
      - series: 'infiniband_port_transmit_bytes_total{guid="a", port="1"}'
        values: 0+240x5
      - series: 'infiniband_port_transmit_bytes_total{guid="b", port="1"}'
        values: 0+60x5
      - series: 'infiniband_port_receive_bytes_total{guid="b", port="1"}'
        values: 0+180x5
    promql_expr_test:
      - expr: round(job_id:infiniband_transmit_utilisation_ratio:max, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 0.5}
      - expr: round(job_id:infiniband_receive_utilisation_ratio:max, 1 / 1024)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="7"}', value: 0.75}

  - name: sweeps out of step with scrapes give a steady rate, and stopped sweeps give none
    interval: 1m
    input_series:
      - series: 'infiniband_exporter_sweep_clock_seconds_total'
        values: 0 50 100 150 200 300 300 300
      - series: 'infiniband_node_info{guid="a", host="n1"}'
        values: 1x7
      - series: 'infiniband_host_job_info{job_id="7", host="n1"}'
        values: 1x7
      - series: 'infiniband_port_transmit_bytes_total{guid="a", port="1"}'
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
      - expr: round(job_id:infiniband_transmit_bytes:rate2m, 1 / 1024)
        eval_time: 7m
        exp_samples: []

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
