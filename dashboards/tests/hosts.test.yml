rule_files:
  - ../link-alert-rules.yml
  - ../host-alert-rules.yml
evaluation_interval: 1m
group_eval_order:
  - infiniband-links
  - infiniband-hosts
  - infiniband-host-errors
  - infiniband-host-baselines

tests:
  - name: one plane is late at a boot, and another stays down
    interval: 1m
    input_series:
      - series: 'infiniband_local_plane_down{instance="n1", device="smi0", plane="2"}'
        values: 1x2 stale
      - series: 'infiniband_local_plane_down{instance="n1", device="smi0", plane="3"}'
        values: 1x15
    alert_rule_test:
      - {eval_time: 9m, alertname: InfinibandLocalPlaneDown, exp_alerts: []}
      - eval_time: 12m
        alertname: InfinibandLocalPlaneDown
        exp_alerts:
          - exp_labels: {severity: warning, instance: n1, device: smi0, host: n1, plane: "3"}
            exp_annotations:
              summary: "n1 smi0: the adapter has lost plane 3 of its link"
              description: n1 smi0
              page: ""
              runbook: docs/runbook.md#infinibandlocalplanedown

  - name: a port in use goes down, beside an unused one and one that comes up at boot
    interval: 1m
    input_series:
      - series: 'infiniband_local_port_info{instance="n1", device="mlx5_0", port="1", guid="h"}'
        values: 1x60
      - series: 'infiniband_local_port_info{instance="n1", device="mlx5_1", port="1", guid="i"}'
        values: 1x60
      - series: 'infiniband_local_port_info{instance="n1", device="mlx5_2", port="1", guid="j"}'
        values: 1x60
      - series: 'infiniband_local_up{instance="n1", device="mlx5_0", port="1"}'
        values: 1x4 0x55
      - series: 'infiniband_local_up{instance="n1", device="mlx5_1", port="1"}'
        values: 0x60
      - series: 'infiniband_local_up{instance="n1", device="mlx5_2", port="1"}'
        values: 1x4 0x7 1x47
      - series: >-
          infiniband_link_info{guid="h", port="1", name="node1", peer_guid="a", peer_port="7",
          peer_name="leaf", peer_kind="switch", fabric="east"}
        values: 1x60
      - series: 'infiniband_node_display_info{guid="a", display_name="leaf [a]", fabric="east"}'
        values: 1x20
    alert_rule_test:
      - {eval_time: 14m, alertname: InfinibandLocalLinkDown, exp_alerts: []}
      - eval_time: 17m
        alertname: InfinibandLocalLinkDown
        exp_alerts:
          - exp_labels: {severity: warning, instance: n1, device: mlx5_0, guid: h, port: "1", host: n1, switch: "-"}
            exp_annotations:
              summary: "n1 mlx5_0 port 1: the host runs, and this port is no longer active"
              description: mlx5_0 port 1 on n1, linked to leaf [a] a port 7
              page: ""
              runbook: docs/runbook.md#infinibandlocallinkdown
      - eval_time: 60m
        alertname: InfinibandLocalLinkDown
        exp_alerts:
          - exp_labels: {severity: warning, instance: n1, device: mlx5_0, guid: h, port: "1", host: n1, switch: "-"}
            exp_annotations:
              summary: "n1 mlx5_0 port 1: the host runs, and this port is no longer active"
              description: mlx5_0 port 1 on n1, linked to leaf a port 7
              page: ""
              runbook: docs/runbook.md#infinibandlocallinkdown

  - name: a stall, where the operator has given the tick's length
    interval: 1m
    input_series:
      - series: 'infiniband_local_port_info{instance="n1", device="mlx5_0", port="1", guid="h"}'
        values: 1x22
      - series: 'infiniband_local_port_info{instance="n1", device="mlx5_1", port="1", guid="i"}'
        values: 1x22
      - series: 'infiniband_local_transmit_wait_seconds_total{instance="n1", device="mlx5_0", port="1"}'
        values: 0+15x22
      - series: 'infiniband_local_transmit_wait_seconds_total{instance="n1", device="mlx5_1", port="1"}'
        values: 0+3x22
    alert_rule_test:
      - {eval_time: 18m, alertname: InfinibandLocalPortStalled, exp_alerts: []}
      - eval_time: 22m
        alertname: InfinibandLocalPortStalled
        exp_alerts:
          - exp_labels: {severity: warning, instance: n1, device: mlx5_0, guid: h, port: "1", host: n1, switch: "-"}
            exp_annotations:
              summary: "n1 mlx5_0 port 1: the port waits 25% of the time"
              description: mlx5_0 port 1 on n1
              page: ""
              runbook: docs/runbook.md#infinibandlocalportstalled

  - name: waits grow, beside a port that always waited and one that is merely busy
    interval: 1m
    input_series:
      - series: 'infiniband_local_port_info{instance="n1", device="mlx5_0", port="1", guid="h"}'
        values: 1x100
      - series: 'infiniband_local_port_info{instance="n1", device="mlx5_1", port="1", guid="i"}'
        values: 1x100
      - series: 'infiniband_local_port_info{instance="n1", device="mlx5_2", port="1", guid="j"}'
        values: 1x100
      - series: 'infiniband_local_transmit_wait_ticks_total{instance="n1", device="mlx5_0", port="1"}'
        values: 0+3e8x70 24e9+3e9x29
      - series: 'infiniband_local_transmit_wait_ticks_total{instance="n1", device="mlx5_1", port="1"}'
        values: 0+3e9x100
      - series: 'infiniband_local_transmit_wait_ticks_total{instance="n1", device="mlx5_2", port="1"}'
        values: 0x70 0+18e8x29
      - series: 'infiniband_local_capacity_bytes_per_second{instance="n1", device="mlx5_2", port="1"}'
        values: 25e9x100
    alert_rule_test:
      - {eval_time: 93m, alertname: InfinibandLocalWaitGrowing, exp_alerts: []}
      - eval_time: 100m
        alertname: InfinibandLocalWaitGrowing
        exp_alerts:
          - exp_labels: {severity: warning, instance: n1, device: mlx5_0, guid: h, port: "1", host: n1, switch: "-"}
            exp_annotations:
              summary: "n1 mlx5_0 port 1: the port waits 50M ticks a second, far more than it used to"
              description: mlx5_0 port 1 on n1
              page: ""
              runbook: docs/runbook.md#infinibandlocalwaitgrowing

  - name: discards while waiting
    interval: 1m
    input_series:
      - series: 'infiniband_local_port_info{instance="n1", device="mlx5_0", port="1", guid="h"}'
        values: 1x16
      - series: 'infiniband_local_port_info{instance="n1", device="mlx5_1", port="1", guid="i"}'
        values: 1x16
      - series: 'infiniband_local_port_info{instance="n1", device="mlx5_2", port="1", guid="j"}'
        values: 1x16
      - series: 'infiniband_local_transmit_wait_ticks_total{instance="n1", device="mlx5_0", port="1"}'
        values: 0+3e9x16
      - series: 'infiniband_local_transmit_wait_ticks_total{instance="n1", device="mlx5_1", port="1"}'
        values: 0+3e9x16
      - series: >-
          infiniband_local_errors_total{instance="n1", device="mlx5_0", port="1",
          counter="port_xmit_discards"}
        values: 0+1x16
      - series: >-
          infiniband_local_errors_total{instance="n1", device="mlx5_2", port="1",
          counter="port_xmit_discards"}
        values: 0+1x16
    alert_rule_test:
      - {eval_time: 13m, alertname: InfinibandLocalCongestionDiscards, exp_alerts: []}
      - eval_time: 16m
        alertname: InfinibandLocalCongestionDiscards
        exp_alerts:
          - exp_labels: {severity: critical, instance: n1, device: mlx5_0, guid: h, port: "1", host: n1, switch: "-"}
            exp_annotations:
              summary: "n1 mlx5_0 port 1: packets are discarded while they wait at this port"
              description: mlx5_0 port 1 on n1
              page: ""
              runbook: docs/runbook.md#infinibandlocalcongestiondiscards

  - name: a narrow and a slow PCIe link
    interval: 1m
    input_series:
      - series: 'infiniband_local_device_info{instance="n1", device="mlx5_0", pci_address="0000:3b:00.0"}'
        values: 1x30
      - series: 'infiniband_local_pcie_lanes{instance="n1", device="mlx5_0"}'
        values: 4x30
      - series: 'infiniband_local_pcie_max_lanes{instance="n1", device="mlx5_0"}'
        values: 16x30
      - series: 'infiniband_local_pcie_transfers_per_second{instance="n1", device="mlx5_0"}'
        values: 16e9x30
      - series: 'infiniband_local_pcie_max_transfers_per_second{instance="n1", device="mlx5_0"}'
        values: 16e9x30
      - series: 'infiniband_local_pcie_lanes{instance="n1", device="mlx5_1"}'
        values: 16x30
      - series: 'infiniband_local_pcie_max_lanes{instance="n1", device="mlx5_1"}'
        values: 16x30
      - series: 'infiniband_local_pcie_transfers_per_second{instance="n1", device="mlx5_1"}'
        values: 8e9x30
      - series: 'infiniband_local_pcie_max_transfers_per_second{instance="n1", device="mlx5_1"}'
        values: 16e9x30
    alert_rule_test:
      - {eval_time: 14m, alertname: InfinibandPcieNarrow, exp_alerts: []}
      - eval_time: 30m
        alertname: InfinibandPcieNarrow
        exp_alerts:
          - exp_labels: {severity: warning, instance: n1, device: mlx5_0, host: n1}
            exp_annotations:
              summary: "n1 mlx5_0: the PCIe link has only 4 lanes"
              description: mlx5_0 on n1, in PCI slot 0000:3b:00.0
              page: ""
              runbook: docs/runbook.md#infinibandpcienarrow
      - {eval_time: 29m, alertname: InfinibandPcieSlow, exp_alerts: []}
      - eval_time: 30m
        alertname: InfinibandPcieSlow
        exp_alerts:
          - exp_labels: {severity: info, instance: n1, device: mlx5_1, host: n1}
            exp_annotations:
              summary: "n1 mlx5_1: the PCIe link runs at only 8GT/s"
              description: mlx5_1 on n1
              page: ""
              runbook: docs/runbook.md#infinibandpcieslow

  - name: errors, flaps and a stuck counter, beside a port with old counts
    interval: 1m
    input_series:
      - series: 'infiniband_local_port_info{instance="n1", device="mlx5_0", port="1", guid="h"}'
        values: 1x35
      - series: 'infiniband_local_port_info{instance="n1", device="mlx5_1", port="1", guid="i"}'
        values: 1x35
      - series: 'infiniband_local_errors_total{instance="n1", device="mlx5_0", port="1", counter="symbol_error"}'
        values: 0+4x35
      - series: 'infiniband_local_errors_total{instance="n1", device="mlx5_0", port="1", counter="port_rcv_errors"}'
        values: 0+1x35
      - series: 'infiniband_local_errors_total{instance="n1", device="mlx5_0", port="1", counter="link_downed"}'
        values: 0+1x5 5x29
      - series: 'infiniband_local_errors_total{instance="n1", device="mlx5_1", port="1", counter="symbol_error"}'
        values: 900x35
      - series: 'infiniband_local_errors_total{instance="n1", device="mlx5_1", port="1", counter="link_downed"}'
        values: 90+1x3 93x31
      - series: >-
          infiniband_local_reading_saturated{instance="n1", device="mlx5_0", port="1",
          counter="link_downed"}
        values: 1x35
      # It has no series of its own, so it holds no count.
      - series: >-
          infiniband_local_reading_saturated{instance="n1", device="mlx5_0", port="1",
          counter="port_xmit_discards"}
        values: 1x35
    alert_rule_test:
      - {eval_time: 24m, alertname: InfinibandLocalErrors, exp_alerts: []}
      - eval_time: 30m
        alertname: InfinibandLocalErrors
        exp_alerts:
          - exp_labels:
              {severity: warning, instance: n1, device: mlx5_0, guid: h, port: "1", counter: port_rcv_errors,
               host: n1, switch: "-"}
            exp_annotations:
              summary: "n1 mlx5_0 port 1: the counter port_rcv_errors rose by 5 in 5 minutes"
              description: mlx5_0 port 1 on n1
              page: ""
              runbook: docs/runbook.md#infinibandlocalerrors
          - exp_labels:
              {severity: warning, instance: n1, device: mlx5_0, guid: h, port: "1", counter: symbol_error, host: n1,
               switch: "-"}
            exp_annotations:
              summary: "n1 mlx5_0 port 1: the counter symbol_error rose by 20 in 5 minutes"
              description: mlx5_0 port 1 on n1
              page: ""
              runbook: docs/runbook.md#infinibandlocalerrors
      - {eval_time: 8m, alertname: InfinibandLocalLinkFlapping, exp_alerts: []}
      - eval_time: 12m
        alertname: InfinibandLocalLinkFlapping
        exp_alerts:
          - exp_labels: {severity: warning, instance: n1, device: mlx5_0, guid: h, port: "1", host: n1, switch: "-"}
            exp_annotations:
              summary: "n1 mlx5_0 port 1: the link went down at least 5 times in 30 minutes"
              description: mlx5_0 port 1 on n1
              page: ""
              runbook: docs/runbook.md#infinibandlocallinkflapping
      - {eval_time: 33m, alertname: InfinibandLocalCounterStuck, exp_alerts: []}
      - eval_time: 35m
        alertname: InfinibandLocalCounterStuck
        exp_alerts:
          - exp_labels:
              {severity: warning, instance: n1, device: mlx5_0, guid: h, port: "1", counter: link_downed, host: n1,
               switch: "-"}
            exp_annotations:
              summary: "n1 mlx5_0 port 1: the counter link_downed is stuck, so its alerts are blind"
              description: mlx5_0 port 1 on n1
              page: ""
              runbook: docs/runbook.md#infinibandlocalcounterstuck

  - name: bursts of discards at a port that waits page, and those of one reboot do not
    interval: 1m
    input_series:
      - series: 'infiniband_local_port_info{instance="n1", device="d", port="1", guid="h"}'
        values: 1x60
      - series: 'infiniband_local_transmit_wait_ticks_total{instance="n1", device="d", port="1"}'
        values: 0+3e9x60
      - series: 'infiniband_local_errors_total{instance="n1", device="d", port="1", counter="port_xmit_discards"}'
        values: 0x7 50x7 100x7 150x7 200x7 250x7 300x12
      - series: 'infiniband_local_port_info{instance="n1", device="d", port="2", guid="h"}'
        values: 1x60
      - series: 'infiniband_local_transmit_wait_ticks_total{instance="n1", device="d", port="2"}'
        values: 0+3e9x60
      - series: 'infiniband_local_errors_total{instance="n1", device="d", port="2", counter="port_xmit_discards"}'
        values: 0x9 50 100x6 150x42
    promql_expr_test:
      - expr: count by (port) (last_over_time(ALERTS{alertstate="firing", severity="critical"}[1d]))
        eval_time: 60m
        exp_samples:
          - {labels: '{port="1"}', value: 1}

  - name: the 32-bit wait counter of a busy host sticks, and notifies nobody
    interval: 1m
    input_series:
      - series: 'infiniband_local_port_info{instance="n1", device="d", port="1", guid="h"}'
        values: 1x60
      - series: 'infiniband_local_reading_saturated{instance="n1", device="d", port="1", counter="port_xmit_wait"}'
        values: 1x60
    promql_expr_test:
      - expr: count by (alertname) (last_over_time(ALERTS{alertstate="firing", severity!="info"}[1d]))
        eval_time: 50m
        exp_samples: []
    alert_rule_test:
      - {eval_time: 29m, alertname: InfinibandLocalWaitCounterStuck, exp_alerts: []}
      - eval_time: 30m
        alertname: InfinibandLocalWaitCounterStuck
        exp_alerts:
          - exp_labels: {severity: info, instance: n1, device: d, port: "1", host: n1}
            exp_annotations:
              summary: "n1 d port 1: the counter port_xmit_wait is stuck, so the alerts on waiting are blind"
              description: d port 1 on n1
              runbook: docs/runbook.md#infinibandlocalwaitcounterstuck

  - name: a host loses its ports, an adapter and a link's rate, and another host reboots
    interval: 1m
    input_series:
      - series: 'infiniband_local_no_active_port{instance="n1", protocol="infiniband"}'
        values: 1x20
      - series: 'infiniband_local_no_active_port{instance="n2", protocol="infiniband"}'
        values: 1x4 stale
      - series: 'infiniband_local_device_missing{instance="n1", device="mlx5_1", guid="i", pci_address="0000:3b:00.0"}'
        values: 1x20
      - series: 'infiniband_local_port_info{instance="n1", device="mlx5_0", port="1", guid="h"}'
        values: 1x20
      - series: 'infiniband_local_degraded{instance="n1", device="mlx5_0", port="1", reason="lowest_rate"}'
        values: 1x20
    alert_rule_test:
      - {eval_time: 7m, alertname: InfinibandLocalNoActivePort, exp_alerts: []}
      - eval_time: 8m
        alertname: InfinibandLocalNoActivePort
        exp_alerts:
          - exp_labels: {severity: critical, instance: n1, host: n1, protocol: infiniband}
            exp_annotations:
              summary: "n1: the host runs, and none of its infiniband ports is active"
              description: n1
              page: ""
              runbook: docs/runbook.md#infinibandlocalnoactiveport
      - {eval_time: 9m, alertname: InfinibandLocalAdapterMissing, exp_alerts: []}
      - eval_time: 10m
        alertname: InfinibandLocalAdapterMissing
        exp_alerts:
          - exp_labels:
              severity: warning
              instance: n1
              device: mlx5_1
              guid: i
              host: n1
              pci_address: "0000:3b:00.0"
            exp_annotations:
              summary: "n1 mlx5_1: the host runs, and this adapter has left sysfs"
              description: mlx5_1 on n1, in PCI slot 0000:3b:00.0
              page: ""
              runbook: docs/runbook.md#infinibandlocaladaptermissing
      - {eval_time: 19m, alertname: InfinibandLocalLinkDegraded, exp_alerts: []}
      - eval_time: 20m
        alertname: InfinibandLocalLinkDegraded
        exp_alerts:
          - exp_labels: {severity: warning, instance: n1, device: mlx5_0, guid: h, port: "1", host: n1, switch: "-"}
            exp_annotations:
              summary: "n1 mlx5_0 port 1: the link runs slower than it should"
              description: mlx5_0 port 1 on n1
              page: ""
              runbook: docs/runbook.md#infinibandlocallinkdegraded

  - name: an older PCIe generation warns only where it cannot carry the link
    interval: 1m
    input_series:
      - series: 'infiniband_local_pcie_lanes{instance="n1", device="starved"}'
        values: 16x30
      - series: 'infiniband_local_pcie_max_lanes{instance="n1", device="starved"}'
        values: 16x30
      - series: 'infiniband_local_pcie_transfers_per_second{instance="n1", device="starved"}'
        values: 8e9x30
      - series: 'infiniband_local_pcie_max_transfers_per_second{instance="n1", device="starved"}'
        values: 32e9x30
      - series: 'infiniband_local_capacity_bytes_per_second{instance="n1", device="starved", port="1"}'
        values: 25e9x30
      - series: 'infiniband_local_pcie_lanes{instance="n1", device="enough"}'
        values: 16x30
      - series: 'infiniband_local_pcie_max_lanes{instance="n1", device="enough"}'
        values: 16x30
      - series: 'infiniband_local_pcie_transfers_per_second{instance="n1", device="enough"}'
        values: 16e9x30
      - series: 'infiniband_local_pcie_max_transfers_per_second{instance="n1", device="enough"}'
        values: 32e9x30
      - series: 'infiniband_local_capacity_bytes_per_second{instance="n1", device="enough", port="1"}'
        values: 25e9x30
      - series: 'infiniband_local_pcie_lanes{instance="n1", device="narrow"}'
        values: 4x30
      - series: 'infiniband_local_pcie_max_lanes{instance="n1", device="narrow"}'
        values: 16x30
      - series: 'infiniband_local_pcie_transfers_per_second{instance="n1", device="narrow"}'
        values: 8e9x30
      - series: 'infiniband_local_pcie_max_transfers_per_second{instance="n1", device="narrow"}'
        values: 32e9x30
      - series: 'infiniband_local_capacity_bytes_per_second{instance="n1", device="narrow", port="1"}'
        values: 25e9x30
    alert_rule_test:
      - {eval_time: 14m, alertname: InfinibandPcieTooSlow, exp_alerts: []}
      - eval_time: 15m
        alertname: InfinibandPcieTooSlow
        exp_alerts:
          - exp_labels: {severity: warning, instance: n1, device: starved, host: n1}
            exp_annotations:
              summary: "n1 starved: the PCIe link carries at most 128Gb/s, less than the port's rate"
              description: starved on n1
              page: ""
              runbook: docs/runbook.md#infinibandpcietooslow

  - name: a virtual function that goes down and a bridge on a narrow PCIe link are no fault
    interval: 1m
    input_series:
      - series: 'infiniband_local_device_info{instance="n1", device="vf", role="virtual_function"}'
        values: 1x30
      - series: 'infiniband_local_port_info{instance="n1", device="vf", port="1", guid="h"}'
        values: 1x30
      - series: 'infiniband_local_up{instance="n1", device="vf", port="1"}'
        values: 1x4 0x25
      - series: 'infiniband_local_device_info{instance="n1", device="bridge", role="nvswitch_bridge"}'
        values: 1x30
      - series: 'infiniband_local_pcie_lanes{instance="n1", device="bridge"}'
        values: 2x30
      - series: 'infiniband_local_pcie_max_lanes{instance="n1", device="bridge"}'
        values: 16x30
      - series: 'infiniband_local_pcie_transfers_per_second{instance="n1", device="bridge"}'
        values: 8e9x30
      - series: 'infiniband_local_pcie_max_transfers_per_second{instance="n1", device="bridge"}'
        values: 32e9x30
      - series: 'infiniband_local_capacity_bytes_per_second{instance="n1", device="bridge", port="1"}'
        values: 12.5e9x30
    promql_expr_test:
      - {expr: ALERTS, eval_time: 30m, exp_samples: []}
