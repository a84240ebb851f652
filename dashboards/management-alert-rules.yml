# Alerts on subnet managers and QoS: see docs/alerts.md. Right on one shard alone.
#
# Names are looked up in annotations, because a label that changed would start the alert over. `%q` quotes a
# label's value as PromQL does. keep_firing_for carries an alert over a restart of the exporter.
groups:
  - name: infiniband-management
    interval: 1m
    rules:
      - alert: InfinibandNoSubnetManager
        expr: max by (fabric) (infiniband_sm_masters) == 0
        for: 3m
        keep_firing_for: 5m
        labels: {severity: critical}
        annotations:
          summary: No subnet manager is the master
          description: >-
            {{ $shown := "topk(1, timestamp(infiniband_node_display_info{fabric=%q,guid=%q}))" -}}
            {{ $silent := printf "max by (name, guid) (infiniband_sm_up{fabric=%q}) == 0" $labels.fabric -}}
            Links that come up stay unusable, and routes are not repaired.
            {{- range query $silent | sortByLabel "guid" }} Silent:
            {{ range printf $shown $labels.fabric .Labels.guid | query }}{{ .Labels.display_name -}}
            {{ else }}{{ .Labels.name }}{{ end }} {{ .Labels.guid }}.{{ end }}
          runbook: docs/runbook.md#infinibandnosubnetmanager

      - alert: InfinibandSeveralSubnetManagers
        expr: max by (fabric) (infiniband_sm_masters) > 1
        for: 5m
        keep_firing_for: 5m
        labels: {severity: critical}
        annotations:
          summary: Several subnet managers claim to be the master
          description: &masters >-
            {{ $shown := "topk(1, timestamp(infiniband_node_display_info{fabric=%q,guid=%q}))" -}}
            {{ $states := printf "infiniband_sm_state{fabric=%q,state='master'}" $labels.fabric -}}
            Master now:
            {{- range printf "max by (name, guid) (%s) == 1" $states | query | sortByLabel "guid" }}
            {{ range printf $shown $labels.fabric .Labels.guid | query }}{{ .Labels.display_name -}}
            {{ else }}{{ .Labels.name }}{{ end }} {{ .Labels.guid }}.{{ else }} unknown.{{ end }}
          runbook: docs/runbook.md#infinibandseveralsubnetmanagers

      - alert: InfinibandSubnetManagerFailover
        expr: max by (fabric) (increase(infiniband_sm_master_changes_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Another subnet manager has taken over
          description: *masters
          runbook: docs/runbook.md#infinibandsubnetmanagerfailover

      - alert: InfinibandSubnetManagerDown
        expr: max by (fabric, guid, port) (infiniband_sm_up) == 0
        for: 30m
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: A subnet manager has stopped answering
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
          runbook: docs/runbook.md#infinibandsubnetmanagerdown

      # Longer than two readings of the settings, so a port that was read while it came up does not fire.
      - alert: InfinibandQosDrift
        expr: max by (fabric, guid, port) (infiniband_port_qos_differs)
        for: 30m
        keep_firing_for: 5m
        labels: {severity: warning}
        annotations:
          summary: The port's QoS settings differ from those of most ports of its kind
          description: *link
          runbook: docs/runbook.md#infinibandqosdrift

      - record: profile:infiniband_qos_ports:ratio
        expr: |
          max by (fabric, profile) (infiniband_qos_profile_ports)
          / on (fabric) group_left () sum by (fabric) (max by (fabric, profile) (infiniband_qos_profile_ports))

      # When all ports change together, none differs. Hosts that are turned on or off replace no profile.
      - alert: InfinibandQosChanged
        expr: |
          sum by (fabric) (
            profile:infiniband_qos_ports:ratio
            unless last_over_time(profile:infiniband_qos_ports:ratio[1h] offset 1h)
          ) > 0.25
          and sum by (fabric) (
            profile:infiniband_qos_ports:ratio offset 1h unless profile:infiniband_qos_ports:ratio
          ) > 0.25
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: QoS settings have changed across the fabric
          description: >-
            {{ $value | humanizePercentage }} of the ports have a profile that none had an hour ago.
          runbook: docs/runbook.md#infinibandqoschanged
