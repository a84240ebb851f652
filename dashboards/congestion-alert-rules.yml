# Alerts on waiting: see docs/alerts.md. Needs recording-rules.yml and link-alert-rules.yml.
# Right on one shard alone.
#
# The shared labels and annotations are explained in docs/alerts.md#how-the-rules-are-written.
# keep_firing_for carries an alert over a restart of the exporter.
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
        labels: &place
          severity: warning
          says: ""
          switch: >-
            {{ $node := printf "fabric=%q,guid=%q" $labels.fabric $labels.guid -}}
            {{ $last := "(%s or on () last_over_time(%[1]s[1h]))" -}}
            {{ $link := printf "infiniband_link_info{%s,port=%q}" $node $labels.port | printf $last -}}
            {{ $name := "" }}{{ range query $link | sortByLabel "peer_name" -}}
            {{ if eq .Labels.peer_kind "switch" }}{{ $name = .Labels.peer_name }}{{ end }}{{ end -}}
            {{ $switch := printf "infiniband_node_info{%s,kind='switch'}" $node | printf $last -}}
            {{ range query $switch | sortByLabel "name" }}{{ $name = .Labels.name }}{{ end }}{{ or $name "-" }}
          peer_switch: >-
            {{ $node := printf "fabric=%q,guid=%q" $labels.fabric $labels.guid -}}
            {{ $last := "(%s or on () last_over_time(%[1]s[1h]))" -}}
            {{ $link := printf "infiniband_link_info{%s,port=%q}" $node $labels.port | printf $last -}}
            {{ $switch := printf "infiniband_node_info{%s,kind='switch'}" $node | printf $last -}}
            {{ $name := "" }}{{ range printf "%s and on () %s" $link $switch | query | sortByLabel "peer_name" -}}
            {{ if eq .Labels.peer_kind "switch" }}{{ $name = .Labels.peer_name }}{{ end }}{{ end }}{{ or $name "-" }}
          host: >-
            {{ $node := printf "fabric=%q,guid=%q" $labels.fabric $labels.guid -}}
            {{ $last := "(%s or on () last_over_time(%[1]s[1h]))" -}}
            {{ $link := printf "infiniband_link_info{%s,port=%q}" $node $labels.port | printf $last -}}
            {{ $hosts := printf $last "infiniband_node_info{fabric=%[1]q,guid=%[2]q,host!=''}" -}}
            {{ $ends := printf $hosts $labels.fabric $labels.guid -}}
            {{ range query $link | sortByLabel "peer_guid" -}}
            {{ $ends = printf $hosts $labels.fabric .Labels.peer_guid | printf "%s or on () %s" $ends }}{{ end -}}
            {{ $host := "" }}{{ range query $ends | sortByLabel "host" }}{{ $host = .Labels.host }}{{ end -}}
            {{ or $labels.host $host "-" }}
        annotations: &root
          summary: >-
            {{ $node := printf "fabric=%q,guid=%q" $labels.fabric $labels.guid -}}
            {{ $last := "(%s or on () last_over_time(%[1]s[1h]))" -}}
            {{ $link := printf "infiniband_link_info{%s,port=%q}" $node $labels.port | printf $last -}}
            {{ $shown := printf $last "infiniband_node_display_info{fabric=%[1]q,guid=%[2]q}" | printf "topk(1, %s)" -}}
            {{ $info := printf "infiniband_node_info{%s}" $node | printf $last -}}
            {{ $end := $labels }}{{ range printf "%s or on () %s" $link $info | query }}{{ $end = .Labels }}{{ end -}}
            {{ range printf $shown $labels.fabric $labels.guid | query }}{{ .Labels.display_name -}}
            {{ else }}{{ or $end.name $labels.guid }}{{ end }}{{ with $labels.port }} port {{ . }}{{ end -}}
            {{ with $end.peer_port }} to {{ range printf $shown $labels.fabric $end.peer_guid | query -}}
            {{ .Labels.display_name }}{{ else }}{{ $end.peer_name }}{{ end }} port {{ . }}{{ end }}:
            {{ $port := printf "{%s,port=%q}" $node $labels.port -}}
            {{ $latest := "topk(1, timestamp(%[1]s%[2]s) or on () last_over_time(%[1]s%[2]s[2m]))" -}}
            congestion starts here
            {{- range printf $latest "infiniband_congestion_root_info" $port | query }}
            ({{ .Labels.pattern }}, harm: {{ .Labels.harm }}){{ end }}
            {{- range printf $latest "infiniband_congestion_root" $port | query }}; cause: {{ .Labels.cause }}{{ end -}}
            {{ range printf "max(last_over_time(infiniband_congestion_root_victims%s[2m]))" $port | query -}}
            ; victims: {{ .Value }}{{ end -}}
            {{ $jobs := printf "group by (job_id) (last_over_time(infiniband_congestion_root_held_job%s[2m]))" $port -}}
            {{ range $index, $job := query $jobs | sortByLabel "job_id" -}}
            {{ if $index }},{{ else }}; jobs held up:{{ end }} {{ $job.Labels.job_id }}{{ end }}
          description: >-
            {{ $node := printf "fabric=%q,guid=%q" $labels.fabric $labels.guid -}}
            {{ $last := "(%s or on () last_over_time(%[1]s[1h]))" -}}
            {{ $link := printf "infiniband_link_info{%s,port=%q}" $node $labels.port | printf $last -}}
            {{ $shown := printf $last "infiniband_node_display_info{fabric=%[1]q,guid=%[2]q}" | printf "topk(1, %s)" -}}
            {{ $info := printf "infiniband_node_info{%s}" $node | printf $last -}}
            {{ $end := $labels }}{{ range printf "%s or on () %s" $link $info | query }}{{ $end = .Labels }}{{ end -}}
            {{ range printf $shown $labels.fabric $labels.guid | query }}{{ .Labels.display_name }}
            {{ else }}{{ with $end.name }}{{ . }} {{ end }}{{ end }}{{ $labels.guid }} port {{ $labels.port -}}
            {{ with $end.peer_port }}, linked to {{ range printf $shown $labels.fabric $end.peer_guid | query -}}
            {{ .Labels.display_name }}{{ else }}{{ $end.peer_name }}{{ end }} {{ $end.peer_guid }} port {{ . }}{{ end }}
          page: &page >-
            {{ $swept := printf "infiniband_exporter_collector_success{fabric=%q,collector='perf'}" $labels.fabric -}}
            {{ $url := "" }}{{ range printf "topk(1, %s or on () last_over_time(%[1]s[1h]))" $swept | query -}}
            {{ if match "^[^/]+$" .Labels.instance }}{{ $url = printf "http://%s/" .Labels.instance }}{{ end -}}
            {{ end -}}
            {{ range printf "ibscope:page:url{fabric=%q}" $labels.fabric | query }}{{ $url = .Labels.url }}{{ end -}}
            {{ with $url }}{{ . }}{{ if $labels.guid }}#node={{ $labels.guid -}}
            {{ with $labels.port }}&port={{ . }}{{ end -}}
            {{ else if $labels.host }}#host={{ urlquery $labels.host }}{{ end }}{{ end }}
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandcongestionroot

      - alert: InfinibandMinorCongestionRoot
        expr: |
          max by (fabric, guid, port) (max_over_time(infiniband_congestion_root[1m]) or infiniband_congestion_root)
          unless port:infiniband_actionable_root:max
        for: 5m
        keep_firing_for: 5m
        labels: {<<: *place, severity: info}
        annotations:
          <<: *root
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandminorcongestionroot

      - alert: InfinibandCongestionWidespread
        expr: |
          max by (fabric) (infiniband_congestion_series_omitted{list=~"roots|victims"}) > 0
          unless max by (fabric) (infiniband_congestion_actionable_roots) == 0
        for: 5m
        keep_firing_for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ with $labels.fabric }}{{ . }}: {{ end }}More ports are congested than the exporter lists
          description: >-
            {{ $value }} roots or victims have no series of their own.
          page: *page
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandcongestionwidespread

      - alert: InfinibandMinorCongestionWidespread
        expr: |
          max by (fabric) (infiniband_congestion_series_omitted{list=~"roots|victims"}) > 0
          and max by (fabric) (infiniband_congestion_actionable_roots) == 0
        for: 5m
        keep_firing_for: 10m
        labels: {severity: info}
        annotations:
          summary: >-
            {{ with $labels.fabric }}{{ . }}: {{ end }}More ports are congested than the exporter lists, but no root
            calls for action
          description: >-
            {{ $value }} roots or victims have no series of their own.
          page: *page
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandminorcongestionwidespread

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

      # max_over_time bridges one low reading, which would start an alert's wait over.
      - record: port:infiniband_notable_stall:max2m
        expr: max_over_time(port:infiniband_transmit_stall:ratio[2m]) > 0.02

      - record: port:infiniband_transmit_discards:increase5m
        expr: |
          max by (fabric, guid, port) (
            port_counter:infiniband_first_errors:increase5m{counter="port_xmit_discards"}
            or increase(infiniband_port_errors_total{counter="port_xmit_discards"}[5m]) > 0
          )

      - record: port:infiniband_waiting_discards:increase5m
        expr: |
          port:infiniband_transmit_discards:increase5m
          and on (fabric, guid, port) (
            root_port:infiniband_congestion_member:max
            or port:infiniband_notable_stall:max2m
            or max_over_time(port:infiniband_notable_wait_ticks:rate2m[2m])
          )

      # Bridges the pauses between bursts, from the third in half an hour: each gives up to 5 samples.
      - record: port:infiniband_waiting_discards:bridged
        expr: |
          port:infiniband_waiting_discards:increase5m
          or last_over_time(port:infiniband_waiting_discards:increase5m[7m])
          and count_over_time(port:infiniband_waiting_discards:increase5m[30m]) > 12

      - alert: InfinibandPortStalled
        expr: |
          label_replace(
            port:infiniband_notable_stall:max2m > 0.1
            unless port:infiniband_lasting_congestion:seconds
            unless port:infiniband_own_congestion:max,
            "says", "the port waits <percent> of the time", "", ""
          )
        for: 15m
        keep_firing_for: 2m
        labels: {<<: *place, severity: warning}
        annotations: &port
          <<: *root
          summary: >-
            {{ $node := printf "fabric=%q,guid=%q" $labels.fabric $labels.guid -}}
            {{ $last := "(%s or on () last_over_time(%[1]s[1h]))" -}}
            {{ $link := printf "infiniband_link_info{%s,port=%q}" $node $labels.port | printf $last -}}
            {{ $shown := printf $last "infiniband_node_display_info{fabric=%[1]q,guid=%[2]q}" | printf "topk(1, %s)" -}}
            {{ $info := printf "infiniband_node_info{%s}" $node | printf $last -}}
            {{ $end := $labels }}{{ range printf "%s or on () %s" $link $info | query }}{{ $end = .Labels }}{{ end -}}
            {{ range printf $shown $labels.fabric $labels.guid | query }}{{ .Labels.display_name -}}
            {{ else }}{{ or $end.name $labels.guid }}{{ end }}{{ with $labels.port }} port {{ . }}{{ end -}}
            {{ with $end.peer_port }} to {{ range printf $shown $labels.fabric $end.peer_guid | query -}}
            {{ .Labels.display_name }}{{ else }}{{ $end.peer_name }}{{ end }} port {{ . }}{{ end }}:
            {{ $labels.says | reReplaceAll "<count>" (printf "%.0f" $value) | reReplaceAll "<si>" (humanize $value)
            | reReplaceAll "<percent>" (humanizePercentage $value)
            | reReplaceAll "<rate>" (print $end.width " " $end.speed) -}}
            {{ $hosts := printf $last "infiniband_node_info{fabric=%[1]q,guid=%[2]q,host!=''}" -}}
            {{ $ends := printf $hosts $labels.fabric $labels.guid -}}
            {{ range query $link | sortByLabel "peer_guid" -}}
            {{ $ends = printf $hosts $labels.fabric .Labels.peer_guid | printf "%s or on () %s" $ends }}{{ end -}}
            {{ $host := "" }}{{ range query $ends | sortByLabel "host" }}{{ $host = .Labels.host }}{{ end -}}
            {{ $port := printf "%s,port=%q" $node $labels.port -}}
            {{ $jobs := or $labels.host $host | printf "infiniband_host_job_info{fabric=%q,host=%q}" $labels.fabric -}}
            {{ $start := "" }}{{ range printf "max(ALERTS_FOR_STATE{%s})" $port | query -}}
            {{ $start = printf "@ %.0f" .Value }}{{ end -}}
            {{ $ran := printf "last_over_time(%s[3m]) or last_over_time(%[1]s[3m] %s)" $jobs $start -}}
            {{ range $index, $job := printf "group by (job_id) (%s)" $ran | query | sortByLabel "job_id" -}}
            {{ if eq $index 0 }}; jobs: {{ else if lt $index 10 }}, {{ else if eq $index 10 }} and more{{ end -}}
            {{ if lt $index 10 }}{{ $job.Labels.job_id }}{{ end }}{{ end }}
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandportstalled

      - alert: InfinibandWaitGrowing
        expr: |
          label_replace(
            max_over_time(port:infiniband_notable_wait_ticks:rate2m[2m])
            > 4 * last_over_time(port:infiniband_transmit_wait_ticks:baseline[1h])
            unless port:infiniband_lasting_congestion:seconds
            unless port:infiniband_own_congestion:max,
            "says", "the port waits <si> ticks a second, far more than it used to", "", ""
          )
        for: 20m
        labels: {<<: *place, severity: warning}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandwaitgrowing

      # Discards at a root's victims are put down to the root. Any other port that waits answers for its own.
      # So does a victim that has been discarding for 10 minutes, until its root has lasted long enough to fire:
      # roots that take turns never do.
      - alert: InfinibandCongestionDiscards
        expr: |
          label_replace(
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
            ),
            "says", "packets are discarded while they wait at this port, or behind it", "", ""
          )
        for: 10m
        keep_firing_for: 5m
        labels: {<<: *place, severity: critical}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandcongestiondiscards

      - alert: InfinibandDiscards
        expr: |
          label_replace(
            port:infiniband_transmit_discards:increase5m
            unless port:infiniband_lasting_congestion:seconds
            unless port:infiniband_down:max
            unless on (fabric, guid, port) infiniband_port_known_fault{fault="errors"},
            "says", "the port keeps discarding packets", "", ""
          )
        for: 15m
        labels: {<<: *place, severity: warning}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibanddiscards

  - name: infiniband-wait-baselines
    interval: 15m
    rules:
      - record: port:infiniband_transmit_wait_ticks:avg15m
        expr: avg_over_time(port:infiniband_transmit_wait_ticks:rate2m[15m])

      # What the port waited in its busy hours, over the day that ended an hour ago.
      - record: port:infiniband_transmit_wait_ticks:baseline
        expr: quantile_over_time(0.9, port:infiniband_transmit_wait_ticks:avg15m[1d] offset 1h)
