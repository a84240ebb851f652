rule_files:
  - ../graph-rules.yml

tests:
  - name: a drop at the switch's end and a root are those of the job on the host
    interval: 1m
    input_series:
      - series: infiniband_node_info{guid="a", host="n1"}
        values: 1x10
      - series: infiniband_link_info{guid="s", port="3", peer_guid="a", peer_kind="adapter"}
        values: 1x10
      - series: infiniband_host_job_info{host="n1", job_id="7"}
        values: 1x10
      - series: infiniband_host_job_info{host="n2", job_id="8"}
        values: 1x10
      - series: infiniband_congestion_root{guid="s", port="3"}
        values: 1x10
      - series: infiniband_port_nonzero_errors_total{guid="s", port="3", counter="link_downed"}
        values: 5+1x10
      - series: infiniband_port_nonzero_errors_total{guid="a", port="1", counter="link_downed"}
        values: 5+1x10
      - series: infiniband_port_nonzero_errors_total{guid="a", port="1", counter="symbol_error"}
        values: 5+10x10
      - series: infiniband_port_nonzero_errors_total{guid="s", port="4", counter="symbol_error"}
        values: 5+10x10
    promql_expr_test:
      - expr: "{job_id!='', __name__=~'.*:.*'}"
        eval_time: 10m
        exp_samples:
          - labels: job_id:infiniband_link_downs:increase5m{job_id="7"}
            value: 5
          - labels: job_id:infiniband_errors:increase5m{job_id="7"}
            value: 50
          - labels: port_job_id:infiniband_root_receiver:info{job_id="7", host="n1", guid="s", port="3"}
            value: 1
