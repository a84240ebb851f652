import signal
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from lab.exporter import serve, watch
from lab.fabric import simulate
from lab.process import LabError
from lab.prometheus import Target, rules, scrape_with_prometheus
from lab.rules import hastened_rules

pytest.register_assert_rewrite("viewer")

import replay  # noqa: E402
import staging  # noqa: E402
from viewer import Viewer, grafana_library  # noqa: E402

FAST = [f"--collector.{name}.interval=500ms" for name in ("perf", "topology")]
_SETTLING_SECONDS = 2


@pytest.fixture(scope="session")
def library():
    with grafana_library() as ask:
        yield ask


def _viewer(library, prometheus, start, conditions):
    """Of a range at whose end the conditions hold, and which lies far enough back for rules to have run."""

    def moment():
        viewer = Viewer(library, prometheus.port, start, round(time.time() - _SETTLING_SECONDS, 3))
        unmet[:] = [condition for condition in conditions if not viewer.instant(condition)["result"]]
        time.sleep(0.2 if unmet else 0)
        return None if unmet else viewer

    unmet = []
    try:
        viewer = prometheus.wait_until(moment, "the staged state", timeout=90)
    except LabError as error:
        raise LabError(f"no result for {unmet}") from error
    assert [rule["lastError"] for rule in rules(prometheus.port) if rule["health"] == "err"] == []
    # Scrapes and rules would only take time from the queries now.
    (prometheus.directory / "prometheus.yml").write_text("{}")
    prometheus.send_signal(signal.SIGHUP)
    return viewer


def _start_prometheus(stack, directory, targets, rule_files=""):
    directory.mkdir()
    files = [path for path in hastened_rules(directory) if path.name.endswith(rule_files)]
    # Nothing else that the panels need is as slow as the rules for cables.
    graphs = directory / "graph-rules.yml"
    graphs.write_text(graphs.read_text().replace("interval: 8000ms", "interval: 2000ms"))
    running = scrape_with_prometheus(targets, directory, rule_files=files)
    return stack.enter_context(running)


_STAGED = [
    'min(min_over_time(up{fabric!="dead"}[3s])) == 1',
    "count_over_time(top_port:infiniband_congestion_root_seconds:rate5m[1m]) >= 4",
    "count_over_time(counter:infiniband_errors_served:group[1m]) >= 3",
    "count(infiniband_congestion_victim) >= 2",
    "job_id:infiniband_receive_stall_ratio:max > 0.5",
    "infiniband_congestion_root_held_job",
    "port_job_id:infiniband_root_receiver:info",
    'job_id:infiniband_errors:increase5m{job_id="812_3"}',
    "infiniband_node_reachable == 0",
    "rate(infiniband_port_vl_transmit_wait_ticks_total[1m]) > 0",
    "rate(infiniband_port_receive_error_details_total[1m]) > 0",
    'max(infiniband_congestion_unmeasured_ports{reason="unread"}) == 0',
    # A sweep in which the player catches up shows more waiting than there was time for.
    "absent(infiniband_congestion_tick_rule_wrong)",
    "min(infiniband_exporter_collector_success) == 1",
    "top_port:infiniband_rejected_codewords:ratio20m",
    "infiniband_qos_finding",
    "infiniband_sm_masters",
    'ALERTS{alertname="InfinibandCongestionRoot"}',
]


@pytest.fixture(scope="session")
def lab(library, tmp_path_factory):
    """Three views of the staged fabric.

    `plain` has one exporter on it and no `fabric` label. So has `lean`, with that profile. In `mixed` it is
    "east", scraped in two shards and also by a second exporter that comes to call a switch by another name.
    Beside it are its twin "west" and a fabric whose exporter has died.
    """
    directory = tmp_path_factory.mktemp("lab")
    (directory / "jobs").write_text(staging.JOBS)
    (directory / "names").write_text(f'{staging.RENAMED.guid_label} "{staging.NEW_NAME}"\n')
    sysfs = staging.Sysfs(directory / "sys")
    no_sysfs = "--no-collector.sysfs"
    with ExitStack() as servers:
        with ExitStack() as sources, ExitStack() as short_lived:
            east = sources.enter_context(simulate(staging.TREE, managed=False))
            east.start_subnet_manager(settings=staging.QOS)
            west = sources.enter_context(simulate(staging.TWIN))
            (directory / "expected").write_text(east.run("ibnetdiscover"))
            flags = [*FAST, no_sysfs, "--collector.details", "--collector.details.interval=1s"]
            flags += [f"--topology.expected={directory}/expected", f"--collector.jobs.file={directory}/jobs"]
            sources.enter_context(staging.playing(east, sysfs))
            first = sources.enter_context(watch(east, *flags))
            lean_exporter = sources.enter_context(watch(east, *flags, "--metrics.profile=lean"))
            twin = sources.enter_context(watch(west, *FAST, no_sysfs))
            host = sources.enter_context(serve(["--local-only", f"--path.sysfs={directory}/sys"], directory))
            physical = replay.physical_layer(staging.ROOT, staging.ERRING)
            golden = sources.enter_context(replay.serving([*replay.golden_details(staging.ROOT), *physical]))
            second = short_lived.enter_context(watch(east, *flags))
            dying = sources.enter_context(watch(west, no_sysfs))

            start = time.time()
            hosts, replayed = Target(host.port, {"job": "hosts"}), {"job": "golden"}
            plain, lean = (
                _start_prometheus(servers, directory / name, [exporter.port, hosts, Target(golden, replayed)])
                for name, exporter in (("plain", first), ("lean", lean_exporter))
            )
            fabrics = {second: "east", twin: "west", dying: "dead"}
            targets = [Target(exporter.port, {"fabric": name}) for exporter, name in fabrics.items()]
            for shard in "01":
                targets.append(
                    Target(first.port, {"fabric": "east", "shard": shard}, {"shard": f"{shard}/2"})
                )
            targets += [hosts, Target(golden, {**replayed, "fabric": "east"})]
            mixed = _start_prometheus(servers, directory / "mixed", targets)
            for prometheus, count in (plain, 1), (lean, 1), (mixed, 4):
                prometheus.wait_for(f"count(infiniband_topology_link_changes_total) == {count}")
            mixed.wait_for("count(infiniband_exporter_sweep_clock_seconds_total) == 5")

            dying.kill()
            short_lived.close()
            names = f"--node-name-map={directory}/names"
            sources.enter_context(watch(east, *flags, names, port=second.port)).wait_until_all_have_run()
            east.simulator.unlink(staging.PULLED, staging.ABSENT_HOST)
            agreed = "count(infiniband_cabling_mismatch) == 8 and count(infiniband_node_reachable == 0) == 2"
            alone = [*_STAGED, "count(infiniband_cabling_mismatch) == 4"]
            views = SimpleNamespace(
                plain=_viewer(library, plain, start, alone),
                lean=_viewer(library, lean, start, alone),
                mixed=_viewer(library, mixed, start, [*_STAGED, agreed]),
                instance=f"127.0.0.1:{first.port}",
            )
        yield views


@pytest.fixture(scope="session")
def crowd(library, tmp_path_factory):
    directory = tmp_path_factory.mktemp("crowd") / "prometheus"
    ready = [
        "count_over_time(top_port:infiniband_transmit_utilisation:ratio[1m]) >= 2",
        "top_switch:infiniband_transmit_stall_ratio:max",
        "top_switch_link:infiniband_transmit_stall_ratio:max",
        "top_port_counter:infiniband_errors:increase5m",
        "job_id:infiniband_receive_stall_ratio:max",
        "top_port:infiniband_rejected_codewords:ratio20m",
        "min_over_time(up[3s]) == 1",
    ]
    with ExitStack() as servers:
        with replay.serving(replay.crowd(replay.CROWD_SWITCHES, replay.CROWD_PORTS)) as port:
            files = "recording-rules.yml", "job-rules.yml", "graph-rules.yml"
            prometheus = _start_prometheus(servers, directory, [port], rule_files=files)
            prometheus.wait_for("port:infiniband_transmit_stall:ratio")
            viewer = _viewer(library, prometheus, time.time(), ready)
        yield viewer
