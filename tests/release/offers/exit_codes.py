"""The exit status of each command in each kind of outcome."""

import signal
import socket

from support import run_ibscope, save_topology
from test_commands import run_on

from lab import web
from lab.exporter import watch
from lab.fabric import simulate
from lab.fat_tree import two_level
from lab.process import wait_until

_COMMAND_LINES = (
    "--help",
    "--version",
    "--no-such-flag",
    "--once",
    "--once --output=absent/file",
    "--once --node-name-map=absent",
    "top --help",
    "top --no-such-flag",
    "top --count=1 --interval=200ms",
    "check --help",
    "check --no-such-flag",
    "check --json --no-such-flag",
)


def _status_after(fabric, number):
    with watch(fabric) as exporter:
        exporter.send_signal(number)
        wait_until(lambda: exporter.exit_status is not None, "the exporter to end")
    return exporter.exit_status


def _outcomes(tree, fabric):
    directory = fabric.new_directory("commands")
    for line in _COMMAND_LINES:
        yield line, run_ibscope(directory, *line.split(), environment=fabric.client_environment()).returncode
    for number in signal.SIGTERM, signal.SIGINT:
        yield f"(serving, then {number.name})", _status_after(fabric, number)

    # A port that is bound and does not listen refuses connections, and no other server can take it.
    with socket.socket() as closed:
        closed.bind((web.LOOPBACK, 0))
        url = f"--url={web.LOOPBACK}:{closed.getsockname()[1]}"
        yield "top --url (no exporter)", run_ibscope(directory, "top", "--count=1", url).returncode
        yield "check --url (no exporter)", run_ibscope(directory, "check", url).returncode

    expected = f"--topology.expected={save_topology(fabric, directory)}"
    yield "check (a healthy fabric)", run_on(fabric, "check", expected).returncode
    fabric.simulator.unlink(tree.hosts[7].port())
    yield "check (a cable is missing)", run_on(fabric, "check", expected).returncode
    fabric.kill_subnet_managers()
    yield "check (no subnet manager)", run_on(fabric, "check", expected).returncode


def observe():
    tree = two_level(hosts=8, leaves=2, spines=2)
    with simulate(tree) as fabric:
        return {f"ibscope {case} -> {status}" for case, status in _outcomes(tree, fabric)}
