# Rates, utilisation and stall share per tier of switches: see docs/alerts.md.
#
# Needs the results of recording-rules.yml, from all shards.
groups:
  - name: infiniband-tiers
    interval: 1m
    rules:
      - record: tier:infiniband_transmit_bytes:rate2m
        expr: |
          max by (fabric, tier) (
            rate(infiniband_tier_transmit_bytes_total[2m]) / (rate(infiniband_tier_measured_seconds_total[2m]) > 0)
          )
      - record: tier:infiniband_receive_bytes:rate2m
        expr: |
          max by (fabric, tier) (
            rate(infiniband_tier_receive_bytes_total[2m]) / (rate(infiniband_tier_measured_seconds_total[2m]) > 0)
          )
      - record: tier:infiniband_transmit_wait_ticks:rate2m
        expr: |
          max by (fabric, tier) (
            rate(infiniband_tier_transmit_wait_ticks_total[2m]) / (rate(infiniband_tier_measured_seconds_total[2m]) > 0)
          )
      - record: tier:infiniband_transmit_utilisation:ratio
        expr: |
          max by (fabric, tier) (
            max by (fabric, guid) (switch:infiniband_transmit_utilisation:ratio)
            * on (fabric, guid) group_right ()
            max by (fabric, guid, tier) (switch:infiniband_node_info:max{tier!=""})
          )
      - record: tier:infiniband_transmit_stall:ratio
        expr: |
          max by (fabric, tier) (
            max by (fabric, guid) (switch:infiniband_transmit_stall:ratio)
            * on (fabric, guid) group_right ()
            max by (fabric, guid, tier) (switch:infiniband_node_info:max{tier!=""})
          )
      - record: tier:infiniband_transmit_utilisation_ratio:avg
        expr: |
          avg by (fabric, tier) (
            max by (fabric, guid) (switch:infiniband_transmit_utilisation_ratio:avg)
            * on (fabric, guid) group_right ()
            max by (fabric, guid, tier) (switch:infiniband_node_info:max{tier!=""})
          )
      - record: tier:infiniband_transmit_stall_ratio:avg
        expr: |
          avg by (fabric, tier) (
            max by (fabric, guid) (switch:infiniband_transmit_stall_ratio:avg)
            * on (fabric, guid) group_right ()
            max by (fabric, guid, tier) (switch:infiniband_node_info:max{tier!=""})
          )
