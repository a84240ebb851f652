"""An exporter with every collector on, and a fabric that gives each of them something to report."""

import itertools
from contextlib import contextmanager
from typing import NamedTuple

from support import SYMBOL_ERRORS, XMIT_WAIT, save_topology
from test_compat_node_exporter import HW_COUNTERS, Host
from test_congestion import CRAWLING, FROZEN, SWEEPS

from lab.exporter import Exporter, watch
from lab.fabric import Fabric, simulate
from lab.fat_tree import FatTree, two_level
from lab.hardware import SWITCH_IB2_EDR
from lab.traffic import Load, keep_playing

JOB_ID = "812"


class Scene(NamedTuple):
    """A leaf has hosts on ports 1 to 4 and the spines on 5 and 6. A spine's port N leads to leaf N-1."""

    tree: FatTree
    fabric: Fabric
    exporter: Exporter

    def slow_receiver(self):
        leaves, spines = self.tree.leaves, self.tree.spines
        loads = dict.fromkeys([leaves[2].port(1), spines[0].port(3), leaves[0].port(5)], CRAWLING)
        sender, ticks = self.tree.hosts[0].port(), itertools.count(step=10**6)

        # Only an adapter is a victim with hosts and jobs, and the player leaves out adapters' waits.
        def wait_at_the_sender():
            self.fabric.simulator.set_counter(sender, XMIT_WAIT, next(ticks))

        return keep_playing(self.fabric, loads | {sender: Load(0.2)}, wait_at_the_sender)

    def credit_loop(self):
        leaves, spines = self.tree.leaves, self.tree.spines
        return self._playing(
            FROZEN, leaves[0].port(5), spines[0].port(2), leaves[1].port(6), spines[1].port(1)
        )

    def stall_before_the_stuck_counter(self):
        return self._playing(CRAWLING, self.tree.spines[1].port(4), self.tree.leaves[0].port(6))

    def _playing(self, load, *ports):
        return keep_playing(self.fabric, dict.fromkeys(ports, load))


@contextmanager
def busy_exporter(*flags):
    tree = two_level(hosts=16, leaves=4, spines=2, generation=SWITCH_IB2_EDR)
    with simulate(tree) as fabric:
        inputs = fabric.new_directory("inputs")
        Host(inputs).add_port("mlx5_0", hw_counters=HW_COUNTERS)
        (inputs / "jobs").write_text(
            f"{JOB_ID} node[0001-0016] user=u account=a partition=p name=node-test\n"
        )
        fabric.simulator.set_counter(tree.leaves[3].port(1), XMIT_WAIT, 2**32 - 1)
        with watch(
            fabric,
            SWEEPS,
            "--collector.details",
            f"--collector.jobs.file={inputs / 'jobs'}",
            f"--path.sysfs={inputs}",
            f"--state.file={inputs / 'state.json'}",
            f"--topology.expected={save_topology(fabric, inputs)}",
            *flags,
        ) as exporter:
            exporter.wait_until_all_have_run()
            fabric.simulator.set_counter(tree.leaves[1].port(2), SYMBOL_ERRORS, 5)
            exporter.scrape_after("perf", 2)
            yield Scene(tree, fabric, exporter)
