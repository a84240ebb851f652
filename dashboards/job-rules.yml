# Traffic, utilisation and stall per host and per job: see docs/jobs.md. Needs the series of all shards, and
# no other rule file.
#
# Each `max by` makes one series out of those of several exporters. `fabric` may be absent.
groups:
  - name: infiniband-jobs
    interval: 1m
    rules:
      # As instance:infiniband_sweep_clock:rate2m in recording-rules.yml.
      - record: instance:infiniband_job_sweep_clock:rate2m
        expr: |
          sgn(resets(infiniband_exporter_sweep_clock_seconds_total[2m]) > 0)
          or delta(infiniband_exporter_sweep_clock_seconds_total[2m]) / 120 > 0
      - record: host_guid:infiniband_node_info:max
        expr: max by (fabric, host, guid) (infiniband_node_info{host!=""})
      - record: host_job_id:infiniband_host_job_info:max
        expr: max by (fabric, host, job_id) (infiniband_host_job_info)
      # The hosts of jobs that lack a sum. As a rule there are none, which keeps the joins below small.
      - record: instance_host_job_id:infiniband_lacks_a_sum:max
        expr: |
          max by (fabric, job, instance, host, job_id) (
            infiniband_host_job_info
            unless on (fabric, job_id) (
              infiniband_job_transmit_bytes_total
              and infiniband_job_transmit_wait_ticks_total
              and infiniband_job_receive_stall_ratio
            )
          )
      # The hosts of jobs whose bytes no exporter counts, or will from its next sweep. Such a job gets its hosts' rates.
      - record: host_job_id:infiniband_listed_apart:max
        expr: |
          max by (fabric, host, job_id) (instance_host_job_id:infiniband_lacks_a_sum:max)
          unless on (fabric, job_id) (
            infiniband_job_transmit_bytes_total
            or instance_host_job_id:infiniband_lacks_a_sum:max
            and on (job, instance, host) infiniband_host_transmit_bytes_total
          )

      - record: host:infiniband_transmit_bytes:rate2m
        expr: |
          max by (fabric, host) (
            rate(infiniband_host_transmit_bytes_total[2m]) / (rate(infiniband_host_measured_seconds_total[2m]) > 0)
          )
      - record: host:infiniband_receive_bytes:rate2m
        expr: |
          max by (fabric, host) (
            rate(infiniband_host_receive_bytes_total[2m]) / (rate(infiniband_host_measured_seconds_total[2m]) > 0)
          )
      - record: host:infiniband_transmit_wait_ticks:rate2m
        expr: |
          max by (fabric, host) (
            rate(infiniband_host_transmit_wait_ticks_total[2m]) / (rate(infiniband_host_measured_seconds_total[2m]) > 0)
          )
      - record: host:infiniband_transmit_stall_ratio:max
        expr: max by (fabric, host) (infiniband_host_transmit_stall_ratio)
      - record: host:infiniband_receive_stall_ratio:max
        expr: max by (fabric, host) (infiniband_host_receive_stall_ratio)
      - record: host:infiniband_capacity_bytes_per_second:sum
        expr: max by (fabric, host) (infiniband_host_capacity_bytes_per_second)
      - record: host:infiniband_transmit_utilisation:ratio
        expr: host:infiniband_transmit_bytes:rate2m / host:infiniband_capacity_bytes_per_second:sum
      - record: host:infiniband_receive_utilisation:ratio
        expr: host:infiniband_receive_bytes:rate2m / host:infiniband_capacity_bytes_per_second:sum

      - record: job_id:infiniband_transmit_bytes:rate2m
        expr: |
          max by (fabric, job_id) (
            rate(infiniband_job_transmit_bytes_total[2m]) / (rate(infiniband_job_measured_seconds_total[2m]) > 0)
          )
          or sum by (fabric, job_id) (
            host_job_id:infiniband_listed_apart:max
            * on (fabric, host) group_left () host:infiniband_transmit_bytes:rate2m
          )
      - record: job_id:infiniband_receive_bytes:rate2m
        expr: |
          max by (fabric, job_id) (
            rate(infiniband_job_receive_bytes_total[2m]) / (rate(infiniband_job_measured_seconds_total[2m]) > 0)
          )
          or sum by (fabric, job_id) (
            host_job_id:infiniband_listed_apart:max
            * on (fabric, host) group_left () host:infiniband_receive_bytes:rate2m
          )
      # An exporter can have waits without bytes, and the reverse, so each of these three asks for its own series.
      - record: job_id:infiniband_transmit_wait_ticks:rate2m
        expr: |
          max by (fabric, job_id) (
            rate(infiniband_job_transmit_wait_ticks_total[2m]) / (rate(infiniband_job_measured_seconds_total[2m]) > 0)
          )
          or sum by (fabric, job_id) (
            max by (fabric, host, job_id) (instance_host_job_id:infiniband_lacks_a_sum:max)
            * on (fabric, host) group_left () host:infiniband_transmit_wait_ticks:rate2m
            unless on (fabric, job_id) (
              instance_host_job_id:infiniband_lacks_a_sum:max
              and on (job, instance, host) infiniband_host_transmit_wait_ticks_total
            )
          )
      - record: job_id:infiniband_transmit_stall_ratio:max
        expr: |
          max by (fabric, job_id) (infiniband_job_transmit_stall_ratio)
          or max by (fabric, job_id) (
            host_job_id:infiniband_host_job_info:max
            * on (fabric, host) group_left () host:infiniband_transmit_stall_ratio:max
            unless on (fabric, job_id) (
              infiniband_host_job_info and on (job, instance, host) infiniband_host_transmit_stall_ratio
            )
          )
      - record: job_id:infiniband_receive_stall_ratio:max
        expr: |
          max by (fabric, job_id) (infiniband_job_receive_stall_ratio)
          or max by (fabric, job_id) (
            max by (fabric, host, job_id) (instance_host_job_id:infiniband_lacks_a_sum:max)
            * on (fabric, host) group_left () host:infiniband_receive_stall_ratio:max
            unless on (fabric, job_id) (
              instance_host_job_id:infiniband_lacks_a_sum:max
              and on (job, instance, host) infiniband_host_receive_stall_ratio
            )
          )
      - record: job_id:infiniband_transmit_utilisation_ratio:max
        expr: |
          max by (fabric, job_id) (infiniband_job_transmit_utilisation_ratio)
          or max by (fabric, job_id) (
            host_job_id:infiniband_listed_apart:max
            * on (fabric, host) group_left () host:infiniband_transmit_utilisation:ratio
          )
      - record: job_id:infiniband_receive_utilisation_ratio:max
        expr: |
          max by (fabric, job_id) (infiniband_job_receive_utilisation_ratio)
          or max by (fabric, job_id) (
            host_job_id:infiniband_listed_apart:max
            * on (fabric, host) group_left () host:infiniband_receive_utilisation:ratio
          )

      - record: job_id:infiniband_held_seconds:rate2m
        expr: |
          max by (fabric, job_id) (
            rate(infiniband_job_held_seconds_total[2m])
            / ignoring (job_id) group_left () instance:infiniband_job_sweep_clock:rate2m
          )
      # `guid` and `port` are the root's.
      - record: job_id_port:infiniband_held_seconds:rate2m
        expr: |
          max by (fabric, job_id, guid, port) (
            label_replace(
              label_replace(
                rate(infiniband_job_held_by_root_seconds_total[2m])
                / ignoring (job_id, root_guid, root_port) group_left () instance:infiniband_job_sweep_clock:rate2m,
                "guid", "$1", "root_guid", "(.*)"
              ),
              "port", "$1", "root_port", "(.*)"
            )
          )

      - record: job_id:infiniband_hosts:count
        expr: count by (fabric, job_id) (host_job_id:infiniband_host_job_info:max)
      - record: job_id:infiniband_measured_hosts:count
        expr: |
          count by (fabric, job_id) (
            host_job_id:infiniband_host_job_info:max
            and on (fabric, host) host:infiniband_transmit_bytes:rate2m
          )
          or 0 * job_id:infiniband_hosts:count
      - record: job_id:infiniband_shared_hosts:count
        expr: |
          count by (fabric, job_id) (
            host_job_id:infiniband_host_job_info:max
            and on (fabric, host) count by (fabric, host) (host_job_id:infiniband_host_job_info:max) > 1
          )
          or 0 * job_id:infiniband_hosts:count
      # One series for each job, even while two exporters disagree about a renamed one.
      - record: job_id:infiniband_job_info:max
        expr: |
          topk by (fabric, job_id) (
            1, max by (fabric, job_id, user, account, partition, job_name) (infiniband_host_job_info)
          )
