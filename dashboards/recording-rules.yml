# Rates, utilisation and stall share per port and per switch: see docs/alerts.md. Right on one shard alone.
#
# Each `max by` makes one series out of those of several exporters, or of a node's old and new name.
# `fabric` may be absent.
groups:
  # Windows must overlap: rate() does not see what was counted between one's last scrape and the next's first.
  - name: infiniband-ports
    interval: 1m
    rules:
      # Seconds of sweeps for each second of scrapes. It is 1 over a restart, because the ports went on counting
      # while the clock stood still. rate() would read low just after a start, since it does not extrapolate a
      # counter to below 0.
      - record: instance:infiniband_sweep_clock:rate2m
        expr: |
          sgn(resets(infiniband_exporter_sweep_clock_seconds_total[2m]) > 0)
          or delta(infiniband_exporter_sweep_clock_seconds_total[2m]) / 120 > 0

      # Dividing by this keeps a rate steady when sweeps and scrapes have different intervals, and when a node's
      # series fill only a part of the window, as after a renaming. The `or` is for exporters of earlier releases.
      - record: node:infiniband_sweep_clock:rate2m
        expr: |
          delta(infiniband_node_sweep_timestamp_seconds[2m]) / 120 > 0
          or group without (kind, host, tier, vendor_id, device_id) (infiniband_node_info)
          * ignoring (guid, name) group_left () instance:infiniband_sweep_clock:rate2m

      - record: port:infiniband_transmit_bytes:rate2m
        expr: |
          max by (fabric, guid, port) (
            rate(infiniband_port_transmit_bytes_total[2m])
            / ignoring (port) group_left () node:infiniband_sweep_clock:rate2m
          )
      - record: port:infiniband_receive_bytes:rate2m
        expr: |
          max by (fabric, guid, port) (
            rate(infiniband_port_receive_bytes_total[2m])
            / ignoring (port) group_left () node:infiniband_sweep_clock:rate2m
          )
      - record: port:infiniband_transmit_wait_ticks:rate2m
        expr: |
          max by (fabric, guid, port) (
            rate(infiniband_port_transmit_wait_ticks_total[2m])
            / ignoring (port) group_left () node:infiniband_sweep_clock:rate2m
          )
      - record: port:infiniband_transmit_stall:ratio
        expr: |
          max by (fabric, guid, port) (
            rate(infiniband_port_transmit_wait_seconds_total[2m])
            / ignoring (port) group_left () node:infiniband_sweep_clock:rate2m
          )
      - record: port:infiniband_transmit_utilisation:ratio
        expr: |
          port:infiniband_transmit_bytes:rate2m
          / max by (fabric, guid, port) (infiniband_port_capacity_bytes_per_second)

      - record: switch:infiniband_node_info:max
        expr: topk by (fabric, guid) (1, max by (fabric, guid, tier) (infiniband_node_info{kind="switch"}))
      - record: switch:infiniband_transmit_bytes:rate2m
        expr: |
          max by (fabric, guid) (
            rate(infiniband_switch_transmit_bytes_total[2m]) / (rate(infiniband_switch_measured_seconds_total[2m]) > 0)
          )
      - record: switch:infiniband_receive_bytes:rate2m
        expr: |
          max by (fabric, guid) (
            rate(infiniband_switch_receive_bytes_total[2m]) / (rate(infiniband_switch_measured_seconds_total[2m]) > 0)
          )
      - record: switch:infiniband_transmit_wait_ticks:rate2m
        expr: |
          max by (fabric, guid) (
            rate(infiniband_switch_transmit_wait_ticks_total[2m])
            / (rate(infiniband_switch_measured_seconds_total[2m]) > 0)
          )
      - record: switch:infiniband_transmit_utilisation:ratio
        expr: |
          max by (fabric, guid) (port:infiniband_transmit_utilisation:ratio)
          and on (fabric, guid) switch:infiniband_node_info:max
      - record: switch:infiniband_transmit_stall:ratio
        expr: |
          max by (fabric, guid) (port:infiniband_transmit_stall:ratio)
          and on (fabric, guid) switch:infiniband_node_info:max
      - record: switch:infiniband_transmit_utilisation_ratio:avg
        expr: |
          avg by (fabric, guid) (port:infiniband_transmit_utilisation:ratio)
          and on (fabric, guid) switch:infiniband_node_info:max
      - record: switch:infiniband_transmit_stall_ratio:avg
        expr: |
          avg by (fabric, guid) (port:infiniband_transmit_stall:ratio)
          and on (fabric, guid) switch:infiniband_node_info:max
