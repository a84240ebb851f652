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
  - name: a fault and harm to other jobs notify, and name the jobs
    interval: 1m
    input_series:
      - series: 'infiniband_congestion_root{guid="a", port="1", cause="oversubscribed"}'
        values: 1x10
      - series: >-
          infiniband_congestion_root_info{guid="a", port="1", pattern="intermittent", harm="other_jobs",
          actionable="true"}
        values: 1x10
      - series: 'infiniband_congestion_root_held_job{guid="a", port="1", job_id="813"}'
        values: 1x10
      - series: 'infiniband_congestion_root_held_job{guid="a", port="1", job_id="812"}'
        values: 1x10
      - series: 'infiniband_congestion_root{guid="b", port="1", cause="slow_receiver"}'
        values: 1x10
      - series: >-
          infiniband_congestion_root_info{guid="b", port="1", pattern="steady", harm="fault",
          actionable="true"}
        values: 1x10
      - series: 'infiniband_congestion_root_held_job{guid="b", port="1", job_id="900"}'
        values: 1x10
    alert_rule_test:
      - {eval_time: 10m, alertname: InfinibandMinorCongestionRoot, exp_alerts: []}
      - eval_time: 10m
        alertname: InfinibandCongestionRoot
        exp_alerts:
          - exp_labels: {severity: warning, guid: a, port: "1", host: "-", peer_switch: "-", switch: "-"}
            exp_annotations:
              summary: >-
                a port 1: congestion starts here (intermittent, harm: other_jobs); cause: oversubscribed; jobs held
                up: 812, 813
              description: a port 1
              page: ""
              runbook: docs/runbook.md#infinibandcongestionroot
          - exp_labels: {severity: warning, guid: b, port: "1", host: "-", peer_switch: "-", switch: "-"}
            exp_annotations:
              summary: "b port 1: congestion starts here (steady, harm: fault); cause: slow_receiver; jobs held up: 900"
              description: b port 1
              page: ""
              runbook: docs/runbook.md#infinibandcongestionroot

  - name: own traffic and an unknown cause are shown, and neither they nor their victims notify
    interval: 1m
    input_series:
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="v"}'
        values: 0+60x30
      - series: 'infiniband_congestion_root{guid="a", port="1", cause="receiver_link_full"}'
        values: 1x30
      - series: >-
          infiniband_congestion_root_info{guid="a", port="1", pattern="steady", harm="own_traffic",
          actionable="false"}
        values: 1x30
      - series: 'infiniband_congestion_root_held_job{guid="a", port="1", job_id="812"}'
        values: 1x30
      - series: 'infiniband_congestion_victim{guid="v", port="1", root_guid="a", root_port="1"}'
        values: 1x30
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="v", port="1"}'
        values: 0+30x30
      - series: 'infiniband_congestion_root{guid="b", port="1", cause="unknown"}'
        values: 1x30
    alert_rule_test:
      - eval_time: 5m
        alertname: InfinibandMinorCongestionRoot
        exp_alerts:
          - exp_labels: {severity: info, guid: a, port: "1", host: "-", peer_switch: "-", switch: "-"}
            exp_annotations:
              summary: >-
                a port 1: congestion starts here (steady, harm: own_traffic); cause: receiver_link_full; jobs held
                up: 812
              description: a port 1
              page: ""
              runbook: docs/runbook.md#infinibandminorcongestionroot
          - exp_labels: {severity: info, guid: b, port: "1", host: "-", peer_switch: "-", switch: "-"}
            exp_annotations:
              summary: "b port 1: congestion starts here; cause: unknown"
              description: b port 1
              page: ""
              runbook: docs/runbook.md#infinibandminorcongestionroot
    promql_expr_test:
      - expr: count by (alertname, guid) (last_over_time(ALERTS{alertstate="firing", severity!="info"}[1d]))
        eval_time: 30m
        exp_samples: []

  - name: own traffic notifies five minutes after it begins to hold up another job
    interval: 1m
    input_series:
      - series: 'infiniband_congestion_root{guid="a", port="1", cause="oversubscribed"}'
        values: 1x20
      - series: >-
          infiniband_congestion_root_info{guid="a", port="1", pattern="steady", harm="own_traffic",
          actionable="false"}
        values: 1x9 stale
      - series: >-
          infiniband_congestion_root_info{guid="a", port="1", pattern="steady", harm="other_jobs",
          actionable="true"}
        values: _x10 1x10
    alert_rule_test:
      - {eval_time: 14m, alertname: InfinibandCongestionRoot, exp_alerts: []}
    promql_expr_test:
      - expr: count by (alertname, guid) (last_over_time(ALERTS{alertstate="firing", severity!="info"}[1d]))
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="InfinibandCongestionRoot", guid="a"}', value: 1}

  - name: a port that waits for own traffic whose roots come and go does not notify
    interval: 1m
    input_series:
      - series: 'infiniband_node_sweep_timestamp_seconds{guid="v"}'
        values: 0+60x30
      - series: 'infiniband_congestion_root{guid="a", port="1", cause="oversubscribed"}'
        values: 1 1 1 stale _ _ 1 1 1 stale _ _ 1 1 1 stale _ _ 1 1 1 stale _ _
      - series: >-
          infiniband_congestion_root_info{guid="a", port="1", pattern="intermittent", harm="own_traffic",
          actionable="false"}
        values: 1 1 1 stale _ _ 1 1 1 stale _ _ 1 1 1 stale _ _ 1 1 1 stale _ _
      - series: 'infiniband_congestion_victim{guid="v", port="1", root_guid="a", root_port="1"}'
        values: 1 1 1 stale _ _ 1 1 1 stale _ _ 1 1 1 stale _ _ 1 1 1 stale _ _
      - series: 'infiniband_port_transmit_wait_seconds_total{guid="v", port="1"}'
        values: 0+30x30
    promql_expr_test:
      - expr: count by (alertname, guid) (last_over_time(ALERTS{alertstate="firing", severity!="info"}[1d]))
        eval_time: 24m
        exp_samples: []

  - name: congestion beyond the lists notifies only while some root calls for action
    interval: 1m
    input_series:
      - series: 'infiniband_congestion_series_omitted{list="roots"}'
        values: 40x30
      - series: 'infiniband_congestion_actionable_roots'
        values: 0x9 1x20
    alert_rule_test:
      - {eval_time: 9m, alertname: InfinibandCongestionWidespread, exp_alerts: []}
      - eval_time: 9m
        alertname: InfinibandMinorCongestionWidespread
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations:
              summary: More ports are congested than the exporter lists, but no root calls for action
              description: 40 roots or victims have no series of their own.
              page: ""
              runbook: docs/runbook.md#infinibandminorcongestionwidespread
      - {eval_time: 25m, alertname: InfinibandMinorCongestionWidespread, exp_alerts: []}
    promql_expr_test:
      - expr: count by (alertname, guid) (last_over_time(ALERTS{alertstate="firing", severity!="info"}[1d]))
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="InfinibandCongestionWidespread"}', value: 1}

  - name: the summary keeps its cause after the root has gone
    interval: 1m
    input_series:
      - series: 'infiniband_congestion_root{guid="a", port="1", cause="slow_receiver"}'
        values: 1x6 stale
      - series: 'infiniband_congestion_root_info{guid="a", port="1", pattern="steady", harm="fault", actionable="true"}'
        values: 1x6 stale
      - series: 'infiniband_congestion_root_victims{guid="a", port="1"}'
        values: 3x6 stale
    alert_rule_test:
      - eval_time: 10m
        alertname: InfinibandCongestionRoot
        exp_alerts:
          - exp_labels: {severity: warning, guid: a, port: "1", host: "-", peer_switch: "-", switch: "-"}
            exp_annotations:
              summary: "a port 1: congestion starts here (steady, harm: fault); cause: slow_receiver; victims: 3"
              description: a port 1
              page: ""
              runbook: docs/runbook.md#infinibandcongestionroot
