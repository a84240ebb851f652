# Alerts on links and switches: see docs/alerts.md. Right on one shard alone.
#
# The shared labels and annotations are explained in docs/alerts.md#how-the-rules-are-written.
# keep_firing_for carries an alert over a restart of the exporter.
groups:
  - name: infiniband-links
    interval: 1m
    rules:
      - record: port:infiniband_down:max
        expr: max by (fabric, guid, port) (infiniband_port_up) == 0

      # With --metrics.profile=lean a counter has no series until its first error, which increase() therefore misses.
      # If the port's total was scraped without the counter, the counter was 0, and all of its value is new,
      # unless ibscope has only read that counter for as long as the series exists.
      - record: port_counter:infiniband_first_errors:increase5m
        expr: |
          max by (fabric, guid, port, counter) (
            max_over_time(infiniband_port_nonzero_errors_total[5m]) > 0
            and count_over_time(infiniband_port_nonzero_errors_total[5m])
            < ignoring (counter) group_left () count_over_time(infiniband_port_all_errors_total[5m])
            unless infiniband_port_nonzero_errors_total offset 5m
            unless count_over_time(infiniband_port_nonzero_errors_total[5m])
            >= ignoring (guid, port, name) group_left () count_over_time(infiniband_exporter_errors_read_ports[5m])
          )

      # Unlike changes() and increase(), delta() takes no reset for a drop.
      - record: port:infiniband_link_downs:delta2m
        expr: |
          max by (fabric, guid, port) (
            max_over_time(infiniband_port_nonzero_errors_total{counter="link_downed"}[2m]) > 0
            and count_over_time(infiniband_port_nonzero_errors_total{counter="link_downed"}[2m])
            < ignoring (counter) group_left () count_over_time(infiniband_port_all_errors_total[2m])
            unless infiniband_port_nonzero_errors_total{counter="link_downed"} offset 2m
            unless count_over_time(infiniband_port_nonzero_errors_total{counter="link_downed"}[2m])
            >= ignoring (guid, port, name) group_left () count_over_time(infiniband_exporter_errors_read_ports[2m])
          )
          or max by (fabric, guid, port) (delta(infiniband_port_errors_total{counter="link_downed"}[2m]) > 0)

      # The one join over all links, which keeps those that are down or have just been.
      - record: port:infiniband_interrupted_link:info
        expr: |
          max by (fabric, guid, port, peer_guid, peer_kind) (
            infiniband_link_info
            and on (fabric, guid, port) (port:infiniband_down:max or port:infiniband_link_downs:delta2m)
          )

      - record: port:infiniband_link_down:info
        expr: |
          port:infiniband_interrupted_link:info
          and on (fabric, guid, port) port:infiniband_down:max
          and on (fabric, guid) infiniband_node_info{kind="switch"}

      - alert: InfinibandLinkDown
        expr: |
          label_replace(
            max without (peer_kind) (port:infiniband_link_down:info{peer_kind=~"switch|router"})
            unless on (fabric, guid, port) infiniband_port_known_fault{fault="down"},
            "says", "the link is down", "", ""
          )
        for: 5m
        keep_firing_for: 5m
        labels: &place
          severity: warning
          says: ""
          switch: &switch_name >-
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
        annotations: &port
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
            #infinibandlinkdown

      # Down, and no broken rail: for an adapter's port, that means that its host is off.
      - record: port:infiniband_down_with_host:max
        expr: port:infiniband_down:max unless on (fabric, guid, port) infiniband_rail_down

      # A host that boots gets 7 minutes more to bring up all its rails. Once firing, this lasts through a reboot.
      - alert: InfinibandRailDown
        expr: |
          label_replace(
            max by (fabric, guid, port, host) (
              infiniband_rail_down
              unless on (fabric, guid, port) last_over_time(port:infiniband_down_with_host:max[7m])
              or last_over_time(infiniband_rail_down[30m])
              and on (fabric, guid, port) ALERTS{alertname="InfinibandRailDown", alertstate="firing"}
            )
            * on (fabric, guid, port) group_left (peer_guid)
            topk by (fabric, guid, port) (1, port:infiniband_interrupted_link:info)
            and on (fabric, guid, port) port:infiniband_down:max
            unless on (fabric, guid, port) infiniband_port_known_fault{fault="down"},
            "says", "a rail of $1 is down while its others work", "host", "(.*)"
          )
        for: 3m
        keep_firing_for: 5m
        labels: {<<: *place, severity: warning}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandraildown

      - alert: InfinibandRailMismatch
        expr: |
          label_replace(
            max by (fabric, guid, port) (infiniband_rail_mismatch)
            unless on (fabric, guid, port) infiniband_port_known_fault{fault="cabling"},
            "says", "the adapter is cabled to another rail than its peers are", "", ""
          )
        for: 25m
        keep_firing_for: 15m
        labels: {<<: *place, severity: warning}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandrailmismatch

      - alert: InfinibandHostAdaptersMissing
        expr: |
          min by (fabric, host) (infiniband_host_adapters_missing)
          unless on (fabric, host) infiniband_host_known_fault{fault="down"}
          unless on (fabric, host) (
            max by (fabric, host) (infiniband_host_known_down_ports{state="missing"})
            >= min by (fabric, host) (infiniband_host_adapters_missing)
          )
        for: 15m
        keep_firing_for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $jobs := printf "infiniband_host_job_info{fabric=%q,host=%q}" $labels.fabric $labels.host -}}
            {{ $labels.host }}: the fabric lacks {{ $value }} of the adapters that hosts like it have
            {{- range $index, $job := printf "topk(10, group by (job_id) (%s))" $jobs | query | sortByLabel "job_id" -}}
            {{ if $index }},{{ else }}; jobs:{{ end }} {{ $job.Labels.job_id }}{{ end }}
          description: >-
            {{ $nodes := printf "infiniband_node_info{fabric=%q,host=%q}" $labels.fabric $labels.host -}}
            Found:{{ range printf "topk by (guid) (1, %s)" $nodes | query | sortByLabel "name" }}
            {{ .Labels.name }} {{ .Labels.guid }}.{{ else }} unknown.{{ end }}
          page: *page
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandhostadaptersmissing

      - alert: InfinibandLinkDegraded
        expr: |
          label_replace(
            max by (fabric, guid, port) (infiniband_port_degraded)
            unless on (fabric, guid, port) infiniband_port_known_fault{fault="degraded"},
            "says", "the link runs slower than it should, at <rate>", "", ""
          )
        for: 15m
        keep_firing_for: 5m
        labels: {<<: *place, severity: warning}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandlinkdegraded

      - alert: InfinibandCablingMismatch
        expr: |
          label_replace(
            max by (fabric, guid, port, problem) (infiniband_cabling_mismatch{problem!="missing"})
            unless on (fabric, guid, port) infiniband_port_known_fault{fault="cabling"}
            unless on (fabric, guid, port, problem)
            label_replace(infiniband_port_known_fault{fault="degraded"}, "problem", "slower", "", ""),
            "says", "the link differs from the expected topology ($1)", "problem", "(.*)"
          )
        for: 20m
        keep_firing_for: 5m
        labels: {<<: *place, severity: warning}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandcablingmismatch

      # With peer_guid, it can inhibit the alerts of the links that lead to it.
      - alert: InfinibandSwitchUnreachable
        expr: |
          label_replace(
            max by (fabric, guid) (infiniband_node_reachable) == 0
            and on (fabric, guid) infiniband_node_info{kind="switch"}
            unless on (fabric, guid) infiniband_node_known_fault{fault="down"},
            "says", "the switch does not answer", "", ""
          )
        for: 2m
        keep_firing_for: 8m
        labels: {severity: critical, peer_guid: "{{ $labels.guid }}", says: "", switch: *switch_name}
        annotations: &switch
          summary: >-
            {{ $node := printf "fabric=%q,guid=%q" $labels.fabric $labels.guid -}}
            {{ $name := $labels.guid }}{{ range printf "infiniband_node_info{%s}" $node | query -}}
            {{ $name = .Labels.name }}{{ end }}{{ range printf "infiniband_node_display_info{%s}" $node | query -}}
            {{ $name = .Labels.display_name }}{{ end }}{{ or $name $labels.guid }}:
            {{ $labels.says | reReplaceAll "<percent>" (humanizePercentage $value) -}}
            {{ $guids := "none" }}{{ range printf "infiniband_link_info{%s,peer_kind='adapter'}" $node | query -}}
            {{ $guids = print $guids "|" .Labels.peer_guid }}{{ end -}}
            {{ $hosts := printf "infiniband_node_info{fabric=%q,guid=~%q}" $labels.fabric $guids -}}
            {{ $jobs := printf "infiniband_host_job_info{fabric=%q}" $labels.fabric -}}
            {{ $start := "" }}{{ range printf "max(ALERTS_FOR_STATE{%s})" (print $node ",port=''") | query -}}
            {{ $start = printf "@ %.0f" .Value }}{{ end -}}
            {{ $ran := printf "last_over_time(%s[3m]) or last_over_time(%[1]s[3m] %s)" $jobs $start -}}
            {{ $below := printf "group by (job_id) ((%s) and on (host) %s)" $ran $hosts -}}
            {{ range $index, $job := $below | query | sortByLabel "job_id" -}}
            {{ if eq $index 0 }}; jobs: {{ else if lt $index 10 }}, {{ else if eq $index 10 }} and more{{ end -}}
            {{ if lt $index 10 }}{{ $job.Labels.job_id }}{{ end }}{{ end }}
          description: >-
            {{ $shown := "topk(1, timestamp(infiniband_node_display_info{fabric=%q,guid=%q}))" -}}
            {{ $node := printf "fabric=%q,guid=%q" $labels.fabric $labels.guid -}}
            {{ range printf "topk(1, timestamp(infiniband_node_info{%s}))" $node | query -}}
            {{ range printf $shown $labels.fabric $labels.guid | query }}{{ .Labels.display_name -}}
            {{ else }}{{ .Labels.name }}{{ end }} {{ end }}{{ $labels.guid -}}
            {{ $faulty := printf "infiniband_port_up{%s} == 0 or infiniband_port_degraded{%s}" $node $node -}}
            {{ $links := printf "infiniband_link_info{%s,peer_kind='switch'} and on (port) (%s)" $node $faulty -}}
            {{ $ends := printf "topk by (port) (1, timestamp(%s))" $links -}}
            {{ range query $ends | sortByLabel "port" -}}
            ; port {{ .Labels.port }} to
            {{ range printf $shown $labels.fabric .Labels.peer_guid | query }}{{ .Labels.display_name -}}
            {{ else }}{{ .Labels.peer_name }}{{ end }} {{ .Labels.peer_guid }} port {{ .Labels.peer_port }}{{ end }}
          page: *page
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandswitchunreachable

      # A switch that lacked one uplink from the start has the basis `peers`, however many it loses in plain view.
      - record: switch:infiniband_observed_uplink_capacity:ratio
        expr: |
          max by (fabric, guid) (
            infiniband_switch_uplink_capacity_ratio{basis!="peers"}
            or infiniband_switch_uplink_capacity_ratio
            and on (fabric, guid) (
              port:infiniband_link_down:info{peer_kind="switch"}
              unless on (fabric, guid, port) infiniband_port_known_fault{fault="down"}
            )
          )
          unless on (fabric, guid) infiniband_node_known_fault{fault="down"}

      - alert: InfinibandUplinksLost
        expr: |
          label_replace(
            switch:infiniband_observed_uplink_capacity:ratio < 1,
            "says", "the switch has <percent> of its uplink capacity", "", ""
          )
        for: 20m
        keep_firing_for: 5m
        labels: {severity: warning, says: "", switch: *switch_name}
        annotations:
          <<: *switch
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibanduplinkslost

      - alert: InfinibandMostUplinksLost
        expr: |
          label_replace(
            switch:infiniband_observed_uplink_capacity:ratio < 0.5,
            "says", "the switch has only <percent> of its uplink capacity", "", ""
          )
        for: 3m
        keep_firing_for: 5m
        labels: {severity: critical, says: "", switch: *switch_name}
        annotations:
          <<: *switch
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandmostuplinkslost

      - alert: InfinibandFewerUplinksThanPeers
        expr: |
          label_replace(
            max by (fabric, guid) (infiniband_switch_uplink_capacity_ratio{basis="peers"}) < 1
            unless on (fabric, guid) infiniband_node_known_fault{fault="down"},
            "says", "the switch has <percent> of the uplink capacity of its peers", "", ""
          )
        for: 30m
        keep_firing_for: 5m
        labels: {severity: info, says: "", switch: *switch_name}
        annotations:
          <<: *switch
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandfeweruplinksthanpeers

      - alert: InfinibandDuplicateGuid
        expr: |
          label_replace(
            max by (fabric, guid) (infiniband_node_duplicate_guid),
            "says", "several nodes have this GUID, so none of them is read", "", ""
          )
        for: 10m
        keep_firing_for: 5m
        labels: {severity: warning, says: "", switch: *switch_name}
        annotations:
          <<: *switch
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandduplicateguid

  # `for` outlasts each window, so the bursts of a host that reboots do not fire.
  - name: infiniband-link-errors
    interval: 2m
    rules:
      # Summing over `name` joins a renamed node's two parts of the window.
      - alert: InfinibandSymbolErrors
        expr: |
          label_replace(
            max by (fabric, guid, port) (
              port_counter:infiniband_first_errors:increase5m{counter="symbol_error"}
              or sum without (name, counter) (increase(infiniband_port_errors_total{counter="symbol_error"}[5m]) > 0)
            ) > 10
            unless on (fabric, guid, port) infiniband_port_known_fault{fault="errors"},
            "says", "<count> symbol errors in 5 minutes", "", ""
          )
        for: 20m
        keep_firing_for: 5m
        labels: {<<: *place, severity: warning}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandsymbolerrors

      - alert: InfinibandReceiveErrors
        expr: |
          label_replace(
            max by (fabric, guid, port) (
              port_counter:infiniband_first_errors:increase5m{counter="port_rcv_errors"}
              or sum without (name, counter) (increase(infiniband_port_errors_total{counter="port_rcv_errors"}[5m]) > 0)
            )
            unless on (fabric, guid, port) infiniband_port_known_fault{fault="errors"},
            "says", "<count> bad packets received in 5 minutes", "", ""
          )
        for: 20m
        keep_firing_for: 5m
        labels: {<<: *place, severity: warning}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandreceiveerrors

      # Those of a link that is going down or coming up are left to the alerts on that.
      - record: port:infiniband_link_recoveries:increase5m
        expr: |
          max by (fabric, guid, port, counter) (
            port_counter:infiniband_first_errors:increase5m{counter=~"link_error_recovery|local_link_integrity_errors"}
            or increase(infiniband_port_errors_total{counter=~"link_error_recovery|local_link_integrity_errors"}[5m])
            > 0
          )
          unless on (fabric, guid, port) last_over_time(port:infiniband_interrupted_link:info[10m])

      # Three at once, or a second time within the hour and on the same cable.
      - alert: InfinibandLinkUnstable
        expr: |
          label_replace(
            (
              port:infiniband_link_recoveries:increase5m >= 3
              or port:infiniband_link_recoveries:increase5m
              and last_over_time(port:infiniband_link_recoveries:increase5m[1h] offset 6m)
              unless on (fabric, guid, port) time() - infiniband_cable_replaced_timestamp_seconds < 66 * 60
            )
            unless on (fabric, guid, port) last_over_time(infiniband_port_known_fault{fault="errors"}[10m]),
            "says", "the link is unstable: $1 rose by <count> in 5 minutes", "counter", "(.*)"
          )
        for: 2m
        keep_firing_for: 30m
        labels: {<<: *place, severity: warning}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandlinkunstable

      # Unlike increase(), changes() counts a reset as one event. A port's first drop is one more. It is looked
      # for over the whole window, since the port may have gone unread for minutes before it.
      - record: port:infiniband_link_downs:changes30m
        expr: |
          max by (fabric, guid, port) (
            sum without (name) (
              1 + changes(infiniband_port_nonzero_errors_total{counter="link_downed"}[30m])
              and count_over_time(infiniband_port_nonzero_errors_total{counter="link_downed"}[30m])
              < ignoring (counter) group_left () count_over_time(infiniband_port_all_errors_total[30m])
              unless infiniband_port_nonzero_errors_total{counter="link_downed"} offset 30m
              unless count_over_time(infiniband_port_nonzero_errors_total{counter="link_downed"}[30m])
              >= ignoring (guid, port, name) group_left () count_over_time(infiniband_exporter_errors_read_ports[30m])
              or changes(infiniband_port_errors_total{counter="link_downed"}[30m]) > 0
            )
          )

      # A reboot takes a link down a few times. A new cable does not answer for the old one's drops.
      - alert: InfinibandLinkFlapping
        expr: |
          label_replace(
            port:infiniband_link_downs:changes30m >= 5
            unless on (fabric, guid, port) time() - infiniband_cable_replaced_timestamp_seconds < 30 * 60
            unless on (fabric, guid, port) last_over_time(infiniband_port_known_fault{fault=~"down|errors"}[10m]),
            "says", "the link went down at least <count> times in 30 minutes", "", ""
          )
        keep_firing_for: 15m
        labels: {<<: *place, severity: warning}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandlinkflapping

      # Any busy adapter fills a 32-bit wait counter, and congestion is found from the switches' waits.
      - alert: InfinibandAdapterWaitCountersStuck
        expr: |
          count by (fabric) (
            group by (fabric, guid, port) (infiniband_port_reading_saturated{counter="port_xmit_wait"})
            and on (fabric, guid) infiniband_node_info{kind!="switch"}
          )
        for: 30m
        labels: {severity: info}
        annotations:
          summary: >-
            {{ with $labels.fabric }}{{ . }}: {{ end }}The counter port_xmit_wait is stuck on {{ $value }} of the
            adapters' ports
          description: Their own waits are not seen.
          page: *page
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandadapterwaitcountersstuck

  # These can be thousands at a time, and each costs its lookups. So they run seldom, and hold up no other alert.
  - name: infiniband-link-notes
    interval: 4m
    rules:
      # From the fabric, a host that is off cannot be told from a broken cable.
      - alert: InfinibandHostLinkDown
        expr: |
          label_replace(
            max by (fabric, guid, port) (port:infiniband_link_down:info{peer_kind="adapter"})
            unless on (fabric, guid, port) infiniband_port_known_fault{fault="down"},
            "says", "the link to the host is down", "", ""
          )
        for: 30m
        keep_firing_for: 5m
        labels: {<<: *place, severity: info}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandhostlinkdown

      # A host that is off is missing too. Between switches, InfinibandUplinksLost notifies.
      - alert: InfinibandCableMissing
        expr: |
          label_replace(
            max by (fabric, guid, port) (infiniband_cabling_mismatch{problem="missing"})
            unless on (fabric, guid, port) infiniband_port_known_fault{fault=~"down|cabling"}
            unless on (fabric, guid) infiniband_node_known_fault{fault="down"},
            "says", "the port should have a link and has none", "", ""
          )
        for: 30m
        keep_firing_for: 5m
        labels: {<<: *place, severity: info}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandcablemissing

      # An error counter without a series holds no count. Working fabrics have those.
      - alert: InfinibandCounterStuck
        expr: |
          label_replace(
            max by (fabric, guid, port, counter) (
              infiniband_port_reading_saturated{
                counter=~"port_xmit_(wait|discards)|symbol_error|port_rcv_errors|link_downed"
              }
              unless (
                infiniband_port_reading_saturated{counter="port_xmit_wait"}
                and on (fabric, guid) infiniband_node_info{kind!="switch"}
              )
              unless (
                infiniband_port_reading_saturated{counter!="port_xmit_wait"}
                unless on (fabric, guid, port, counter) infiniband_port_errors_total{
                  counter=~"port_xmit_discards|symbol_error|port_rcv_errors|link_downed"
                }
              )
            )
            unless on (fabric, guid, port) infiniband_port_known_fault{fault="errors"},
            "says", "the counter $1 is stuck or holds no count, so its alerts are blind", "counter", "(.*)"
          )
        for: 30m
        keep_firing_for: 5m
        labels: {<<: *place, severity: warning}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandcounterstuck
