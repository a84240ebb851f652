# What the Grafana dashboards read in place of every port's history: see docs/dashboards.md.
# Needs the results of recording-rules.yml and link-alert-rules.yml, from all shards. `fabric` may be absent.
#
# A graph of `topk` over all ports loads every port at every step. The `top_` series are the few that it would draw.
groups:
  - name: infiniband-dashboard-congestion
    interval: 1m
    rules:
      - record: top_port:infiniband_transmit_stall:ratio
        expr: topk by (fabric) (20, port:infiniband_transmit_stall:ratio > 0)
      - record: top_port:infiniband_transmit_utilisation:ratio
        expr: topk by (fabric) (20, port:infiniband_transmit_utilisation:ratio > 0)
      - record: top_port:infiniband_transmit_wait_ticks:rate2m
        expr: |
          topk by (fabric) (
            20, port:infiniband_transmit_wait_ticks:rate2m > 0 unless port:infiniband_transmit_stall:ratio
          )
      - record: top_switch:infiniband_transmit_stall_ratio:max
        expr: topk by (fabric) (20, switch:infiniband_transmit_stall:ratio)
      - record: top_switch_pair:infiniband_transmit_stall_ratio:max
        expr: |
          topk by (fabric) (
            100,
            max by (fabric, guid, peer_guid) (
              group by (fabric, guid, port, peer_guid) (infiniband_link_info{peer_kind="switch"})
              * on (fabric, guid, port) group_left () (port:infiniband_transmit_stall:ratio > 0)
            )
            and on (fabric, guid) switch:infiniband_node_info:max
          )
      # Of the two directions between two switches, the one that waits more.
      - record: top_switch_link:infiniband_transmit_stall_ratio:max
        expr: |
          top_switch_pair:infiniband_transmit_stall_ratio:max
          unless
          top_switch_pair:infiniband_transmit_stall_ratio:max
          < on (fabric, guid, peer_guid)
          label_replace(
            label_replace(
              label_replace(top_switch_pair:infiniband_transmit_stall_ratio:max, "near", "$1", "guid", "(.*)"),
              "guid", "$1", "peer_guid", "(.*)"
            ),
            "peer_guid", "$1", "near", "(.*)"
          )
      - record: fabric:infiniband_switch_transmit_bytes:rate2m
        expr: sum by (fabric) (switch:infiniband_transmit_bytes:rate2m)
      - record: fabric:infiniband_stalled_ports:count
        expr: sum by (fabric) (port:infiniband_transmit_stall:ratio >= bool 0.05)
      # The jobs on the host that a root leads to, whose traffic it is. A host with several roots gets one.
      - record: port_job_id:infiniband_root_receiver:info
        expr: |
          max by (fabric, host, job_id) (infiniband_host_job_info)
          * on (fabric, host) group_left (guid, port) topk by (fabric, host) (
            1,
            (infiniband_link_info{peer_kind="adapter"} and on (fabric, guid, port) infiniband_congestion_root)
            * on (fabric, peer_guid) group_left (host) topk by (fabric, peer_guid) (
              1, label_replace(infiniband_node_info{host!=""}, "peer_guid", "$1", "guid", "(.*)")
            )
          )

  - name: infiniband-dashboard-roots
    interval: 2m
    rules:
      # With --metrics.profile=lean a port's series begins with its first episode, which rate() would miss.
      # The clock shows that the same target was scraped 5 minutes ago.
      - record: top_port:infiniband_congestion_root_seconds:rate5m
        expr: |
          topk by (fabric) (
            20,
            max by (fabric, guid, port) (
              (infiniband_congestion_root_seconds_total > 0) / (5 * 60)
              unless on (fabric, guid, port) infiniband_congestion_root_seconds_total offset 5m
              and ignoring (guid, port, name) infiniband_exporter_sweep_clock_seconds_total offset 5m
            )
            or max by (fabric, guid, port) (rate(infiniband_congestion_root_seconds_total[5m]) > 0)
          )

  - name: infiniband-dashboard-errors
    interval: 1m
    rules:
      - record: port_counter:infiniband_errors:increase5m
        expr: |
          max by (fabric, guid, port, counter) (
            port_counter:infiniband_first_errors:increase5m or increase(infiniband_port_nonzero_errors_total[5m]) > 0
          )
      # Those at either end of a host's links.
      - record: host_port_counter:infiniband_errors:increase5m
        expr: |
          port_counter:infiniband_errors:increase5m
          * on (fabric, guid) group_left (host) topk by (fabric, guid) (
            1, infiniband_node_info{host!=""} and on (fabric, guid) port_counter:infiniband_errors:increase5m
          )
          or on (fabric, guid, port, counter)
          port_counter:infiniband_errors:increase5m
          * on (fabric, guid, port) group_left (host) topk by (fabric, guid, port) (
            1,
            (
              infiniband_link_info{peer_kind="adapter"}
              and on (fabric, guid, port) port_counter:infiniband_errors:increase5m
            )
            * on (fabric, peer_guid) group_left (host) topk by (fabric, peer_guid) (
              1, label_replace(infiniband_node_info{host!=""}, "peer_guid", "$1", "guid", "(.*)")
            )
          )
      # A fault that ends a job is recorded only after it. Both ends count a drop, so the higher count is taken.
      - record: job_id:infiniband_link_downs:increase5m
        expr: |
          sum by (fabric, job_id) (
            max by (fabric, host, job_id) (last_over_time(infiniband_host_job_info[2m]))
            * on (fabric, host) group_left ()
            max by (fabric, host) (host_port_counter:infiniband_errors:increase5m{counter="link_downed"})
          )
      - record: job_id:infiniband_errors:increase5m
        expr: |
          sum by (fabric, job_id) (
            max by (fabric, host, job_id) (last_over_time(infiniband_host_job_info[2m]))
            * on (fabric, host) group_left () sum by (fabric, host) (
              host_port_counter:infiniband_errors:increase5m{
                counter=~"symbol_error|link_error_recovery|port_rcv_errors|port_xmit_discards|(local_link|excessive).*"
              }
            )
          )
      - record: top_port_counter:infiniband_errors:increase5m
        expr: topk by (fabric, counter) (20, port_counter:infiniband_errors:increase5m)
      - record: counter:infiniband_errors:increase5m
        expr: sum by (fabric, counter) (port_counter:infiniband_errors:increase5m)
      # Tells "no errors" from a counter that is dropped or not read.
      - record: counter:infiniband_errors_served:group
        expr: |
          group by (fabric, counter) (infiniband_exporter_errors_read_ports{counter=~"symbol_error|port_xmit_discards"})

  # The rows of the `cables` dashboard. Bit errors are read every 5 minutes, so 20 hold at least three readings.
  - name: infiniband-dashboard-cables
    interval: 4m
    rules:
      - record: top_port:infiniband_raw_bit_errors:ratio20m
        expr: |
          topk by (fabric) (100, max by (fabric, guid, port) (
            increase(infiniband_port_phy_errors_total{stage="raw"}[20m])
            / ignoring (stage) (increase(infiniband_port_phy_received_bits_total[20m]) > 0)
          ))
      - record: top_port_stage:infiniband_bit_errors:ratio20m
        expr: |
          max by (fabric, guid, port, stage) (
            (
              increase(infiniband_port_phy_errors_total{stage!="raw"}[20m])
              and on (fabric, guid, port) top_port:infiniband_raw_bit_errors:ratio20m
            )
            / ignoring (stage) group_left () (increase(infiniband_port_phy_received_bits_total[20m]) > 0)
          )
      - record: top_port:infiniband_rejected_codewords:ratio20m
        expr: |
          topk by (fabric) (100, max by (fabric, guid, port) (
            (increase(infiniband_port_phy_codewords_total{event="rejected"}[20m]) > 0)
            / ignoring (event) (increase(infiniband_port_phy_codewords_total{event="received"}[20m]) > 0)
          ))
      - record: top_port:infiniband_fec_margin_symbols:min
        expr: bottomk by (fabric) (100, min by (fabric, guid, port) (infiniband_port_phy_fec_margin_symbols))
      # Links that have dropped in the last day come first.
      - record: top_port:infiniband_last_down:info
        expr: |
          topk by (fabric) (100, topk by (fabric, guid, port) (1, max by (fabric, guid, port, reason, blame) (
            2 * infiniband_port_phy_last_down_info
            and on (fabric, guid, port)
            last_over_time(top_port_counter:infiniband_errors:increase5m{counter="link_downed"}[1d])
            or infiniband_port_phy_last_down_info
          )))
      # No light at all counts as 0.1 µW, the least that a module can report.
      - record: top_port:infiniband_receive_power_margin:decibels
        expr: |
          bottomk by (fabric) (100, 10 * log10(
            clamp_min(min by (fabric, guid, port) (infiniband_cable_receive_power_watts), 1e-7)
            / max by (fabric, guid, port) (infiniband_cable_receive_power_limit_watts{bound="low"} > 0)
            unless on (fabric, guid, port) port:infiniband_down:max
          ))
      - record: top_port:infiniband_receive_power_limit:dbm
        expr: |
          10 * log10(1000 * max by (fabric, guid, port) (
            infiniband_cable_receive_power_limit_watts{bound="low"}
            and on (fabric, guid, port) top_port:infiniband_receive_power_margin:decibels
          ))
      - record: top_port:infiniband_module_temperature_celsius:max
        expr: topk by (fabric) (100, max by (fabric, guid, port) (infiniband_cable_temperature_celsius))
      - record: top_port:infiniband_module_temperature_limit_celsius:max
        expr: |
          max by (fabric, guid, port) (
            infiniband_cable_temperature_limit_celsius
            and on (fabric, guid, port) top_port:infiniband_module_temperature_celsius:max
          )
      # What it takes to find the cables of all these, and of the ports with a finding.
      - record: top_port:infiniband_cable:info
        expr: |
          max by (fabric, guid, port, panel, serial, length) (
            (infiniband_cable_info or on (fabric, guid, port) infiniband_port_phy_info)
            and on (fabric, guid, port) (
              top_port:infiniband_raw_bit_errors:ratio20m
              or top_port:infiniband_rejected_codewords:ratio20m
              or top_port:infiniband_fec_margin_symbols:min
              or top_port:infiniband_last_down:info
              or top_port:infiniband_receive_power_margin:decibels
              or top_port:infiniband_module_temperature_celsius:max
              or infiniband_port_phy_ber_exceeded
              or infiniband_cable_alarm
              or infiniband_cable_replaced_timestamp_seconds
            )
          )
