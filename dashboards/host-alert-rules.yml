# Alerts on a host's own adapters, from the `sysfs` collector: see docs/alerts.md. Right on one shard alone.
# A host's known faults need link-alert-rules.yml.
#
# They follow the fabric's alerts, fire a little later and end a little sooner. `guid` lets those inhibit them.
# The shared labels and annotations are explained in docs/alerts.md#how-the-rules-are-written.
groups:
  - name: infiniband-hosts
    interval: 1m
    rules:
      - record: local_port:infiniband_port_info:max
        expr: |
          topk by (fabric, instance, device, port) (
            1, max by (fabric, instance, device, port, guid) (infiniband_local_port_info)
          )

      - record: local_port:infiniband_transmit_wait_ticks:rate2m
        expr: |
          max by (fabric, instance, device, port) (rate(infiniband_local_transmit_wait_ticks_total[2m]))

      - record: local_port:infiniband_transmit_stall:ratio
        expr: |
          max by (fabric, instance, device, port) (rate(infiniband_local_transmit_wait_seconds_total[2m]))

      - record: local_port:infiniband_notable_wait_ticks:rate2m
        expr: |
          local_port:infiniband_transmit_wait_ticks:rate2m > 1e6
          unless (
            local_port:infiniband_transmit_stall:ratio
            or local_port:infiniband_transmit_wait_ticks:rate2m * 8
            / max by (fabric, instance, device, port) (infiniband_local_capacity_bytes_per_second)
          ) < 0.02

      - record: local_port:infiniband_waiting_discards:increase5m
        expr: |
          max by (fabric, instance, device, port) (
            increase(infiniband_local_errors_total{counter="port_xmit_discards"}[5m]) > 0
          )
          and max_over_time(local_port:infiniband_notable_wait_ticks:rate2m[2m])

      # The fabric's exporter serves the known faults, by GUID and by host.
      - record: local_device:infiniband_known_degraded:info
        expr: |
          group by (fabric, instance, device) (
            local_port:infiniband_port_info:max and on (fabric, guid) infiniband_node_known_fault{fault="degraded"}
          )

      # How many of a host's ports may be down: those that are listed and down, or any number for a listed host.
      - record: instance:infiniband_known_down_ports:sum
        expr: |
          max by (fabric, instance) (
            group by (fabric, instance, guid) (local_port:infiniband_port_info:max)
            * on (fabric, guid) group_left ()
            max by (fabric, guid) (
              group by (fabric, guid, host) (infiniband_node_info{host!=""})
              * on (fabric, host) group_left ()
              (
                group by (fabric, host) (infiniband_host_known_fault{fault="down"}) * Inf
                or sum by (fabric, host) (max by (fabric, host, state) (infiniband_host_known_down_ports))
              )
            )
          )

      # A port that has not been active for a day is taken to be unused.
      - alert: InfinibandLocalLinkDown
        expr: |
          label_replace(
            (
              max by (fabric, instance, device, port) (infiniband_local_up) == 0
              and (
                max by (fabric, instance, device, port) (infiniband_local_up offset 15m) == 1
                or last_over_time(local_port:infiniband_up:max1d[1h]) == 1
              )
              unless on (fabric, instance, device) infiniband_local_device_info{role="virtual_function"}
            )
            * on (fabric, instance, device, port) group_left (guid) local_port:infiniband_port_info:max
            unless on (fabric, guid, port) infiniband_port_known_fault{fault="down"},
            "says", "the host runs, and this port is no longer active", "", ""
          )
        for: 10m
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
          host: &host_name >-
            {{ $last := "(%s or on () last_over_time(%[1]s[1h]))" -}}
            {{ $guids := "none" }}{{ $devices := printf "infiniband_local_device_info{instance=%q}" $labels.instance -}}
            {{ range printf $last $devices | query }}{{ $guids = print $guids "|" .Labels.guid }}{{ end -}}
            {{ $nodes := printf "infiniband_node_info{fabric=%q,guid=~%q,host!=''}" $labels.fabric $guids -}}
            {{ $host := $labels.instance | stripPort | stripDomain -}}
            {{ range printf $last $nodes | query | sortByLabel "host" }}{{ $host = .Labels.host }}{{ end -}}
            {{ $host }}
        annotations: &port
          summary: >-
            {{ $last := "(%s or on () last_over_time(%[1]s[1h]))" -}}
            {{ $guids := "none" }}{{ $devices := printf "infiniband_local_device_info{instance=%q}" $labels.instance -}}
            {{ range printf $last $devices | query }}{{ $guids = print $guids "|" .Labels.guid }}{{ end -}}
            {{ $nodes := printf "infiniband_node_info{fabric=%q,guid=~%q,host!=''}" $labels.fabric $guids -}}
            {{ $host := $labels.instance | stripPort | stripDomain -}}
            {{ range printf $last $nodes | query | sortByLabel "host" }}{{ $host = .Labels.host }}{{ end -}}
            {{ $host }}{{ with $labels.device }} {{ . }}{{ end }}{{ with $labels.port }} port {{ . }}{{ end }}:
            {{ $labels.says | reReplaceAll "<count>" (printf "%.0f" $value) | reReplaceAll "<si>" (humanize $value)
            | reReplaceAll "<percent>" (humanizePercentage $value) -}}
            {{ $alert := printf "instance=%q,device=%q" $labels.instance $labels.device -}}
            {{ $jobs := printf "infiniband_host_job_info{fabric=%q,host=%q}" $labels.fabric $host -}}
            {{ $start := "" }}{{ range printf "max(ALERTS_FOR_STATE{%s})" $alert | query -}}
            {{ $start = printf "@ %.0f" .Value }}{{ end -}}
            {{ $ran := printf "last_over_time(%s[3m]) or last_over_time(%[1]s[3m] %s)" $jobs $start -}}
            {{ range $index, $job := printf "group by (job_id) (%s)" $ran | query | sortByLabel "job_id" -}}
            {{ if eq $index 0 }}; jobs: {{ else if lt $index 10 }}, {{ else if eq $index 10 }} and more{{ end -}}
            {{ if lt $index 10 }}{{ $job.Labels.job_id }}{{ end }}{{ end }}
          description: >-
            {{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance -}}
            {{ $end := printf "guid=%q,port=%q" $labels.guid $labels.port -}}
            {{ if $labels.fabric }}{{ $end = printf "%s,fabric=%q" $end $labels.fabric }}{{ end -}}
            {{ range printf "topk(1, timestamp(infiniband_link_info{%s}))" $end | query }}, linked to
            {{ $peer := printf "fabric=%q,guid=%q" .Labels.fabric .Labels.peer_guid -}}
            {{ range printf "topk(1, timestamp(infiniband_node_display_info{%s}))" $peer | query -}}
            {{ .Labels.display_name }}{{ else }}{{ .Labels.peer_name }}{{ end }}
            {{ .Labels.peer_guid }} port {{ .Labels.peer_port }}{{ end }}
          page: >-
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
            #infinibandlocallinkdown

      - alert: InfinibandLocalNoActivePort
        expr: |
          label_replace(
            max by (fabric, instance, protocol) (infiniband_local_no_active_port)
            unless on (fabric, instance) (
              instance:infiniband_known_down_ports:sum
              >= count by (fabric, instance) (
                local_port:infiniband_port_info:max and on (fabric, guid, port) port:infiniband_down:max
              )
            ),
            "says", "the host runs, and none of its $1 ports is active", "protocol", "(.*)"
          )
        for: 8m
        keep_firing_for: 5m
        labels: {severity: critical, says: "", host: *host_name}
        annotations:
          <<: *port
          description: >-
            {{ $labels.instance }}
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandlocalnoactiveport

      - alert: InfinibandLocalPlaneDown
        expr: |
          label_replace(
            max by (fabric, instance, device, plane) (infiniband_local_plane_down)
            unless on (fabric, instance, device) (
              local_port:infiniband_port_info:max and on (fabric, guid) infiniband_port_known_fault{fault="down"}
            ),
            "says", "the adapter has lost plane $1 of its link", "plane", "(.*)"
          )
        for: 10m
        keep_firing_for: 5m
        labels: {severity: warning, says: "", host: *host_name}
        annotations:
          <<: *port
          description: >-
            {{ $labels.instance }} {{ $labels.device }}
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandlocalplanedown

      - alert: InfinibandLocalAdapterMissing
        expr: |
          label_replace(
            max by (fabric, instance, device, guid, pci_address) (infiniband_local_device_missing)
            unless on (fabric, guid) infiniband_port_known_fault{fault="down"},
            "says", "the host runs, and this adapter has left sysfs", "", ""
          )
        for: 10m
        labels: {severity: warning, says: "", host: *host_name}
        annotations:
          <<: *port
          description: >-
            {{ $labels.device }} on {{ $labels.instance -}}
            {{ with $labels.pci_address }}, in PCI slot {{ . }}{{ end }}
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandlocaladaptermissing

      # A port that is seen to be slow has the next alert.
      - alert: InfinibandLocalPortsMissing
        expr: |
          label_replace(
            max by (fabric, instance) (infiniband_local_ports_expected - infiniband_local_ports_working) > 0
            unless on (fabric, instance) infiniband_local_degraded
            unless on (fabric, instance) (
              local_port:infiniband_port_info:max
              and on (fabric, guid, port) infiniband_port_known_fault{fault="degraded"}
            )
            unless on (fabric, instance) (
              instance:infiniband_known_down_ports:sum
              >= max by (fabric, instance) (infiniband_local_ports_expected - infiniband_local_ports_working)
            ),
            "says", "the host lacks <count> of the working ports that it should have", "", ""
          )
        for: 12m
        keep_firing_for: 2m
        labels: {severity: warning, says: "", host: *host_name}
        annotations:
          <<: *port
          description: >-
            {{ range printf "topk(1, infiniband_local_ports_expected{instance=%q})" $labels.instance | query -}}
            {{ $labels.instance }} should have {{ .Value }} ports that are Active at the expected rate.{{ end }}
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandlocalportsmissing

      - alert: InfinibandLocalLinkDegraded
        expr: |
          label_replace(
            max by (fabric, instance, device, port) (infiniband_local_degraded)
            * on (fabric, instance, device, port) group_left (guid) local_port:infiniband_port_info:max
            unless on (fabric, guid, port) infiniband_port_known_fault{fault="degraded"},
            "says", "the link runs slower than it should", "", ""
          )
        for: 20m
        keep_firing_for: 2m
        labels: {<<: *place, severity: warning}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandlocallinkdegraded

      - alert: InfinibandLocalPortStalled
        expr: |
          label_replace(
            (
              local_port:infiniband_transmit_stall:ratio > 0.1
            )
            * on (fabric, instance, device, port) group_left (guid) local_port:infiniband_port_info:max,
            "says", "the port waits <percent> of the time", "", ""
          )
        for: 18m
        keep_firing_for: 2m
        labels: {<<: *place, severity: warning}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandlocalportstalled

      - alert: InfinibandLocalWaitGrowing
        expr: |
          label_replace(
            (
              local_port:infiniband_notable_wait_ticks:rate2m
              > 4 * last_over_time(local_port:infiniband_transmit_wait_ticks:baseline[1h])
            )
            * on (fabric, instance, device, port) group_left (guid) local_port:infiniband_port_info:max,
            "says", "the port waits <si> ticks a second, far more than it used to", "", ""
          )
        for: 24m
        labels: {<<: *place, severity: warning}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandlocalwaitgrowing

      # Pauses between bursts are bridged as in congestion-alert-rules.yml.
      - alert: InfinibandLocalCongestionDiscards
        expr: |
          label_replace(
            (
              local_port:infiniband_waiting_discards:increase5m
              or last_over_time(local_port:infiniband_waiting_discards:increase5m[7m])
              and count_over_time(local_port:infiniband_waiting_discards:increase5m[30m]) > 12
            )
            * on (fabric, instance, device, port) group_left (guid) local_port:infiniband_port_info:max,
            "says", "packets are discarded while they wait at this port", "", ""
          )
        for: 13m
        labels: {<<: *place, severity: critical}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandlocalcongestiondiscards

      - alert: InfinibandPcieNarrow
        expr: |
          label_replace(
            max by (fabric, instance, device) (infiniband_local_pcie_lanes < infiniband_local_pcie_max_lanes)
            unless on (fabric, instance, device) infiniband_local_device_info{role!=""}
            unless on (fabric, instance, device) local_device:infiniband_known_degraded:info,
            "says", "the PCIe link has only <count> lanes", "", ""
          )
        for: 15m
        keep_firing_for: 5m
        labels: {severity: warning, says: "", host: *host_name}
        annotations:
          <<: *port
          description: &device >-
            {{ $device := printf "{instance=%q,device=%q}" $labels.instance $labels.device -}}
            {{ $labels.device }} on {{ $labels.instance -}}
            {{ range printf "topk(1, infiniband_local_device_info%s)" $device | query -}}
            , in PCI slot {{ .Labels.pci_address }}{{ end }}
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandpcienarrow

      # A transfer carries at most one bit on each lane. A link that is narrow too has the alert above.
      - alert: InfinibandPcieTooSlow
        expr: |
          label_replace(
            max by (fabric, instance, device) (
              (infiniband_local_pcie_transfers_per_second < infiniband_local_pcie_max_transfers_per_second)
              * infiniband_local_pcie_lanes
              unless infiniband_local_pcie_lanes < infiniband_local_pcie_max_lanes
            )
            < 8 * max by (fabric, instance, device) (infiniband_local_capacity_bytes_per_second)
            unless on (fabric, instance, device) infiniband_local_device_info{role!=""}
            unless on (fabric, instance, device) local_device:infiniband_known_degraded:info,
            "says", "the PCIe link carries at most <si>b/s, less than the port's rate", "", ""
          )
        for: 15m
        keep_firing_for: 5m
        labels: {severity: warning, says: "", host: *host_name}
        annotations:
          <<: *port
          description: *device
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandpcietooslow

      # Often by design: a new adapter in an older slot.
      - alert: InfinibandPcieSlow
        expr: |
          label_replace(
            max by (fabric, instance, device) (
              infiniband_local_pcie_transfers_per_second < infiniband_local_pcie_max_transfers_per_second
            )
            unless on (fabric, instance, device) infiniband_local_device_info{role!=""}
            unless on (fabric, instance, device) local_device:infiniband_known_degraded:info,
            "says", "the PCIe link runs at only <si>T/s", "", ""
          )
        for: 30m
        keep_firing_for: 5m
        labels: {severity: info, says: "", host: *host_name}
        annotations:
          <<: *port
          description: *device
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandpcieslow

  - name: infiniband-host-errors
    interval: 2m
    rules:
      - alert: InfinibandLocalErrors
        expr: |
          label_replace(
            max by (fabric, instance, device, port, counter) (
              increase(infiniband_local_errors_total{counter="symbol_error"}[5m]) > 10
              or increase(infiniband_local_errors_total{counter="port_rcv_errors"}[5m]) > 0
            )
            * on (fabric, instance, device, port) group_left (guid) local_port:infiniband_port_info:max
            unless on (fabric, guid, port) infiniband_port_known_fault{fault="errors"},
            "says", "the counter $1 rose by <count> in 5 minutes", "counter", "(.*)"
          )
        for: 24m
        labels: {<<: *place, severity: warning}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandlocalerrors

      # The first 10 minutes after a start are left out, since links drop while a host boots.
      - record: local_port:infiniband_link_events:delta5m
        expr: |
          max by (fabric, instance, device, port, counter) (
            delta(
              infiniband_local_errors_total{counter=~"link_(downed|error_recovery)|local_link_integrity_errors"}[5m]
            ) > 0
            unless on (fabric, instance) time() - process_start_time_seconds < 10 * 60
          )

      - record: local_port:infiniband_link_downs:changes30m
        expr: |
          max by (fabric, instance, device, port) (
            changes(infiniband_local_errors_total{counter="link_downed"}[30m]) > 0
          )

      # An exporter that sweeps the fabric lists the jobs of all hosts, and its own drops have the fabric's alert.
      - record: local_port:infiniband_harmful_drop:max
        expr: |
          local_port:infiniband_link_downs:changes30m
          and ignoring (counter) local_port:infiniband_link_events:delta5m{counter="link_downed"}
          and (
            local_port:infiniband_link_downs:changes30m >= 3
            or local_port:infiniband_link_downs:changes30m
            and on (fabric, instance) (
              infiniband_host_job_info offset 4m
              unless on (fabric, instance) infiniband_exporter_sweep_clock_seconds_total
            )
          )

      - alert: InfinibandLocalLinkDropped
        expr: |
          label_replace(
            (
              last_over_time(local_port:infiniband_harmful_drop:max[10m])
              and on (fabric, instance, device, port) max_over_time(infiniband_local_up[1m]) == 1
              unless on (fabric, instance) time() - process_start_time_seconds < 10 * 60
            )
            * on (fabric, instance, device, port) group_left (guid) local_port:infiniband_port_info:max
            unless on (fabric, guid, port)
            last_over_time(ALERTS{alertname=~"Infiniband(RailDown|LocalLinkDown)", alertstate="firing"}[15m])
            unless on (fabric, guid, port) time() - infiniband_cable_replaced_timestamp_seconds < 15 * 60
            unless on (fabric, guid, port) last_over_time(infiniband_port_known_fault{fault=~"down|errors"}[10m]),
            "says", "the link dropped and came back, <count> or more times in 30 minutes", "", ""
          )
        for: 4m
        keep_firing_for: 20m
        labels: {<<: *place, severity: warning}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandlocallinkdropped

      - alert: InfinibandLocalLinkUnstable
        expr: |
          label_replace(
            (
              last_over_time(local_port:infiniband_link_events:delta5m{counter!="link_downed"}[5m]) >= 3
              or last_over_time(local_port:infiniband_link_events:delta5m{counter!="link_downed"}[5m])
              and last_over_time(local_port:infiniband_link_events:delta5m[1h] offset 11m)
            )
            * on (fabric, instance, device, port) group_left (guid) local_port:infiniband_port_info:max
            unless on (fabric, instance, device, port)
            last_over_time(local_port:infiniband_link_events:delta5m{counter="link_downed"}[10m])
            unless on (fabric, guid, port) time() - infiniband_cable_replaced_timestamp_seconds < 71 * 60
            unless on (fabric, guid, port) last_over_time(infiniband_port_known_fault{fault="errors"}[10m]),
            "says", "the link is unstable: $1 rose by <count> in 5 minutes", "counter", "(.*)"
          )
        for: 4m
        keep_firing_for: 20m
        labels: {<<: *place, severity: warning}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandlocallinkunstable

      - alert: InfinibandLocalLinkFlapping
        expr: |
          label_replace(
            (local_port:infiniband_link_downs:changes30m >= 5)
            * on (fabric, instance, device, port) group_left (guid) local_port:infiniband_port_info:max
            unless on (fabric, guid, port) time() - infiniband_cable_replaced_timestamp_seconds < 30 * 60
            unless on (fabric, guid, port) last_over_time(infiniband_port_known_fault{fault=~"down|errors"}[10m]),
            "says", "the link went down at least <count> times in 30 minutes", "", ""
          )
        for: 4m
        keep_firing_for: 10m
        labels: {<<: *place, severity: warning}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandlocallinkflapping

      - alert: InfinibandLocalCounterStuck
        expr: |
          label_replace(
            max by (fabric, instance, device, port, counter) (
              infiniband_local_reading_saturated{counter=~"port_xmit_discards|symbol_error|port_rcv_errors|link_downed"}
              and infiniband_local_errors_total
            )
            * on (fabric, instance, device, port) group_left (guid) local_port:infiniband_port_info:max
            unless on (fabric, guid, port) infiniband_port_known_fault{fault="errors"},
            "says", "the counter $1 is stuck, so its alerts are blind", "counter", "(.*)"
          )
        for: 34m
        keep_firing_for: 2m
        labels: {<<: *place, severity: warning}
        annotations:
          <<: *port
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandlocalcounterstuck

      # Without a umad device the counter has 32 bits, which any busy host fills. So this looks up no names.
      - alert: InfinibandLocalWaitCounterStuck
        expr: |
          max by (fabric, instance, device, port) (infiniband_local_reading_saturated{counter="port_xmit_wait"})
        for: 30m
        labels: {severity: info, host: "{{ $labels.instance | stripPort | stripDomain }}"}
        annotations:
          summary: >-
            {{ $labels.instance }} {{ $labels.device }} port {{ $labels.port }}: the counter port_xmit_wait is stuck,
            so the alerts on waiting are blind
          description: >-
            {{ $labels.device }} port {{ $labels.port }} on {{ $labels.instance }}
          runbook: >-
            {{ range query "topk(1, ibscope:runbook:url)" }}{{ .Labels.url }}{{ else }}docs/runbook.md{{ end -}}
            #infinibandlocalwaitcounterstuck

  - name: infiniband-host-baselines
    interval: 15m
    rules:
      - record: local_port:infiniband_up:max15m
        expr: max by (fabric, instance, device, port) (max_over_time(infiniband_local_up[15m]))

      - record: local_port:infiniband_up:max1d
        expr: max_over_time(local_port:infiniband_up:max15m[1d])

      - record: local_port:infiniband_transmit_wait_ticks:avg15m
        expr: avg_over_time(local_port:infiniband_transmit_wait_ticks:rate2m[15m])

      - record: local_port:infiniband_transmit_wait_ticks:baseline
        expr: quantile_over_time(0.9, local_port:infiniband_transmit_wait_ticks:avg15m[1d] offset 1h)
