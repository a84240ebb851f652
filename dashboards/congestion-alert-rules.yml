# Alerts on waiting: see docs/alerts.md. Needs recording-rules.yml. Right on one shard alone.
#
# Names are looked up in annotations, because a label that changed would start the alert over. `%q` quotes a
# label's value as PromQL does. keep_firing_for carries an alert over a restart of the exporter.
groups:
  - name: infiniband-congestion-roots
    interval: 15s
    rules:
      # Each root and each victim, with the root that it belongs to. Gaps of under a minute do not count.
      # The `or` is for a minute in which no scrape has finished.
      - record: root_port:infiniband_congestion_member:max
        expr: |
          max by (fabric, guid, port, root_guid, root_port) (
            max_over_time(infiniband_congestion_victim[1m]) or infiniband_congestion_victim
            or label_replace(
              label_replace(
                max_over_time(infiniband_congestion_root[1m]) or infiniband_congestion_root,
                "root_guid", "$1", "guid", "(.*)"
              ),
              "root_port", "$1", "port", "(.*)"
            )
          )

      # Keeps its own first value for as long as the port stays with that root.
      - record: root_port:infiniband_congestion_member:since
        expr: |
          (root_port:infiniband_congestion_member:since and root_port:infiniband_congestion_member:max)
          or root_port:infiniband_congestion_member:max * time()

      # The ports that a root's alert speaks for, even if their root is on another shard.
      - record: port:infiniband_lasting_congestion:seconds
        expr: max by (fabric, guid, port) (time() - root_port:infiniband_congestion_member:since) >= 5 * 60

      # The roots that called for action at some time in the last minute. An exporter of an earlier release gives
      # no verdict, so all of its roots do that have a known cause.
      - record: port:infiniband_actionable_root:max
        expr: |
          max by (fabric, guid, port) (
            max_over_time(infiniband_congestion_root{cause!="unknown"}[1m])
            or infiniband_congestion_root{cause!="unknown"}
          )
          unless on (fabric, guid, port) (
            (max_over_time(infiniband_congestion_root_info[1m]) or infiniband_congestion_root_info)
            unless on (fabric, guid, port) (
              max_over_time(infiniband_congestion_root_info{actionable="true"}[1m])
              or infiniband_congestion_root_info{actionable="true"}
            )
          )

      # The ports that wait for a job's own traffic. Its roots may move about, and so never last.
      - record: port:infiniband_own_congestion:max
        expr: |
          max by (fabric, guid, port) (
            root_port:infiniband_congestion_member:max
            and on (fabric, root_guid, root_port) label_replace(
              label_replace(
                max_over_time(infiniband_congestion_root_info{harm="own_traffic"}[1m])
                unless on (fabric, guid, port) port:infiniband_actionable_root:max,
                "root_guid", "$1", "guid", "(.*)"
              ),
              "root_port", "$1", "port", "(.*)"
            )
          )

      - alert: InfinibandCongestionRoot
        expr: port:infiniband_actionable_root:max
        for: 5m
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: &root >-
            {{ $port := printf "{fabric=%q,guid=%q,port=%q}" $labels.fabric $labels.guid $labels.port -}}
            Congestion starts at this port
            {{- range printf "topk(1, timestamp(infiniband_congestion_root_info%s))" $port | query }}
            ({{ .Labels.pattern }}, harm: {{ .Labels.harm }}){{ end }}
            {{- range printf "topk(1, timestamp(infiniband_congestion_root%s))" $port | query -}}
            ; cause: {{ .Labels.cause }}{{ end -}}
            {{ range printf "max(infiniband_congestion_root_victims%s)" $port | query -}}
            ; victims: {{ .Value }}{{ end -}}
            {{ $jobs := printf "group by (job_id) (last_over_time(infiniband_congestion_root_held_job%s[1m]))" $port -}}
            {{ range $index, $job := query $jobs | sortByLabel "job_id" -}}
            {{ if $index }},{{ else }}; jobs held up:{{ end }} {{ $job.Labels.job_id }}{{ end }}
          description: &link >-
            {{ $shown := "topk(1, timestamp(infiniband_node_display_info{fabric=%q,guid=%q}))" -}}
            {{ $node := printf "fabric=%q,guid=%q" $labels.fabric $labels.guid -}}
            {{ $link := printf "timestamp(infiniband_link_info{%s,port=%q})" $node $labels.port -}}
            {{ range printf "topk(1, %s or on () timestamp(infiniband_node_info{%s}))" $link $node | query -}}
            {{ range printf $shown $labels.fabric $labels.guid | query }}{{ .Labels.display_name -}}
            {{ else }}{{ .Labels.name }}{{ end }} {{ $labels.guid }} port {{ $labels.port -}}
            {{ if .Labels.peer_guid }}, linked to
            {{ range printf $shown $labels.fabric .Labels.peer_guid | query }}{{ .Labels.display_name -}}
            {{ else }}{{ .Labels.peer_name }}{{ end }} {{ .Labels.peer_guid }} port {{ .Labels.peer_port }}{{ end -}}
            {{ else }}{{ range printf $shown $labels.fabric $labels.guid | query }}{{ .Labels.display_name }} {{ end -}}
            {{ $labels.guid }} port {{ $labels.port }}{{ end }}
          runbook: docs/runbook.md#infinibandcongestionroot

      - alert: InfinibandMinorCongestionRoot
        expr: |
          max by (fabric, guid, port) (max_over_time(infiniband_congestion_root[1m]) or infiniband_congestion_root)
          unless port:infiniband_actionable_root:max
        for: 5m
        keep_firing_for: 5m
        labels: {severity: info}
        annotations:
          summary: *root
          description: *link
          runbook: docs/runbook.md#infinibandminorcongestionroot

      - alert: InfinibandCongestionWidespread
        expr: |
          max by (fabric) (infiniband_congestion_series_omitted{list=~"roots|victims"}) > 0
          unless max by (fabric) (infiniband_congestion_actionable_roots) == 0
        for: 5m
        keep_firing_for: 10m
        labels: {severity: warning}
        annotations:
          summary: More ports are congested than the exporter lists
          description: >-
            {{ $value }} roots or victims have no series of their own.
          runbook: docs/runbook.md#infinibandcongestionwidespread

      - alert: InfinibandMinorCongestionWidespread
        expr: |
          max by (fabric) (infiniband_congestion_series_omitted{list=~"roots|victims"}) > 0
          and max by (fabric) (infiniband_congestion_actionable_roots) == 0
        for: 5m
        keep_firing_for: 10m
        labels: {severity: info}
        annotations:
          summary: More ports are congested than the exporter lists, but no root calls for action
          description: >-
            {{ $value }} roots or victims have no series of their own.
          runbook: docs/runbook.md#infinibandminorcongestionwidespread

  - name: infiniband-waits
    interval: 1m
    rules:
      # Every busy port waits a little. These lose at least 2% of their time, even if a tick of unknown length
      # is the shortest that is documented, 8 bytes.
      - record: port:infiniband_notable_wait_ticks:rate2m
        expr: |
          port:infiniband_transmit_wait_ticks:rate2m > 1e6
          unless (
            port:infiniband_transmit_stall:ratio
            or (port:infiniband_transmit_wait_ticks:rate2m > 1e6) * 8
            / max by (fabric, guid, port) (infiniband_port_capacity_bytes_per_second)
          ) < 0.02

      - record: port:infiniband_transmit_discards:increase5m
        expr: |
          max by (fabric, guid, port) (
            increase(infiniband_port_errors_total{counter="port_xmit_discards"}[5m]) > 0
          )

      - record: port:infiniband_waiting_discards:increase5m
        expr: |
          port:infiniband_transmit_discards:increase5m
          and on (fabric, guid, port) (
            root_port:infiniband_congestion_member:max
            or max_over_time(port:infiniband_transmit_stall:ratio[2m]) > 0.02
            or max_over_time(port:infiniband_notable_wait_ticks:rate2m[2m])
          )

      # Bridges the pauses between bursts, from the third in half an hour: each gives up to 5 samples.
      - record: port:infiniband_waiting_discards:bridged
        expr: |
          port:infiniband_waiting_discards:increase5m
          or last_over_time(port:infiniband_waiting_discards:increase5m[7m])
          and count_over_time(port:infiniband_waiting_discards:increase5m[30m]) > 12

      # A rate dips while a node's old and new name share its window, which max_over_time bridges.
      - alert: InfinibandPortStalled
        expr: |
          max_over_time(port:infiniband_transmit_stall:ratio[2m]) > 0.1
          unless port:infiniband_lasting_congestion:seconds
          unless port:infiniband_own_congestion:max
        for: 15m
        keep_firing_for: 2m
        labels: {severity: warning}
        annotations:
          summary: The port waits {{ $value | humanizePercentage }} of the time
          description: *link
          runbook: docs/runbook.md#infinibandportstalled

      - alert: InfinibandWaitGrowing
        expr: |
          max_over_time(port:infiniband_notable_wait_ticks:rate2m[2m])
          > 4 * last_over_time(port:infiniband_transmit_wait_ticks:baseline[1h])
          unless port:infiniband_lasting_congestion:seconds
          unless port:infiniband_own_congestion:max
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: The port waits {{ $value | humanize }} ticks a second, far more than it used to
          description: *link
          runbook: docs/runbook.md#infinibandwaitgrowing

      # Discards at a root's victims are put down to the root. Any other port that waits answers for its own.
      # So does a victim that has been discarding for 10 minutes, until its root has lasted long enough to fire:
      # roots that take turns never do.
      - alert: InfinibandCongestionDiscards
        expr: |
          max by (fabric, guid, port) (
            label_replace(
              label_replace(
                max by (fabric, root_guid, root_port) (
                  root_port:infiniband_congestion_member:max
                  and on (fabric, guid, port) port:infiniband_waiting_discards:bridged
                ),
                "guid", "$1", "root_guid", "(.*)"
              ),
              "port", "$1", "root_port", "(.*)"
            )
            or (
              port:infiniband_waiting_discards:bridged
              unless (
                port:infiniband_lasting_congestion:seconds
                unless port:infiniband_waiting_discards:bridged offset 10m
              )
              unless port:infiniband_lasting_congestion:seconds >= 11 * 60
            )
          )
        for: 10m
        keep_firing_for: 5m
        labels: {severity: critical}
        annotations:
          summary: Packets are discarded while they wait at this port, or behind it
          description: *link
          runbook: docs/runbook.md#infinibandcongestiondiscards

      - alert: InfinibandDiscards
        expr: |
          port:infiniband_transmit_discards:increase5m
          unless port:infiniband_lasting_congestion:seconds
          unless on (fabric, guid, port) infiniband_port_up == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The port keeps discarding packets
          description: *link
          runbook: docs/runbook.md#infinibanddiscards

  - name: infiniband-wait-baselines
    interval: 15m
    rules:
      - record: port:infiniband_transmit_wait_ticks:avg15m
        expr: avg_over_time(port:infiniband_transmit_wait_ticks:rate2m[15m])

      # What the port waited in its busy hours, over the day that ended an hour ago.
      - record: port:infiniband_transmit_wait_ticks:baseline
        expr: quantile_over_time(0.9, port:infiniband_transmit_wait_ticks:avg15m[1d] offset 1h)
