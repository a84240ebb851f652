"""A limit on the number of tasks, as on a compute node or in a container."""

import os
import shutil
import socket
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from support import succeeded

from lab import web
from lab.exporter import serve
from lab.process import Process, built_program, wait_until
from lab.scrape import Scrape

FLAGS = ["--local-only", "--path.sysfs=.", "--collector.sysfs.interval=1ms", "--web.request-timeout=1h"]
DEVICES = [f"mlx5_{number}" for number in range(4)]


@pytest.fixture
def host():
    """Unlike pytest's own directories, other users can enter it."""
    with tempfile.TemporaryDirectory(prefix="ibscope-tasks-") as name:
        for device in DEVICES:
            port = Path(name, "class/infiniband", device, "ports/1")
            port.mkdir(parents=True)
            (port / "state").write_text("4: ACTIVE\n")
        for path in [Path(name), *Path(name).rglob("*")]:
            path.chmod(0o755)
        yield Path(name)


def limited(host, tasks, *flags, program="ibscope"):
    # The kernel counts tasks for each user and exempts root, so ibscope needs a user of its own.
    user = 60000 + os.getpid() % 5000
    as_root = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups", "--pdeathsig=keep"]
    alone = as_root if os.getuid() == 0 else ["unshare", "--user"]
    copy = shutil.copy(built_program(program), host)
    listen = f"--web.listen-address={web.LOOPBACK}:0"
    # LeakSanitizer would need one more task at exit.
    command = [*alone, "prlimit", f"--nproc={tasks}", copy, listen, *FLAGS, *flags]
    return Process(command, host, {"LSAN_OPTIONS": "detect_leaks=0"})


def port_of(server):
    return int(server.wait_for_log(r"listening on \S+:(\d+)\s")[1])


def assert_serves_all_devices(port):
    response = web.request(port, "/metrics")
    assert response.status == 200
    assert succeeded(Scrape(response.body.decode()), "sysfs")
    assert all(f'device="{device}"'.encode() in response.body for device in DEVICES)


@contextmanager
def idle_connections(port, count):
    with ExitStack() as stack:
        yield [stack.enter_context(socket.create_connection((web.LOOPBACK, port))) for _ in range(count)]


def test_threads_come_with_connections_and_go_with_them(host):
    with serve(FLAGS, host) as exporter:

        def threads():
            return len(os.listdir(f"/proc/{exporter.pid}/task"))

        assert_serves_all_devices(exporter.port)
        exporter.wait_until(lambda: threads() <= 12, "a dozen threads")
        with idle_connections(exporter.port, 50):
            assert_serves_all_devices(exporter.port)
            assert threads() > 50
        exporter.wait_until(lambda: threads() <= 12, "a dozen threads again")


@pytest.mark.parametrize("tasks", [16, 40])
def test_many_clients_cannot_take_the_tasks_that_read_devices(host, tasks):
    with limited(host, tasks) as server:
        port = port_of(server)
        with idle_connections(port, tasks + 5):
            server.wait_for_log("not the 128 of --web.max-connections: .* TasksMax")
            assert_serves_all_devices(port)
        with ThreadPoolExecutor(20) as pool:
            list(pool.map(assert_serves_all_devices, [port] * 40))
    assert server.exit_status == 0


@pytest.mark.parametrize("tasks", range(3, 8))
def test_too_few_tasks_are_named_as_the_cause(host, tasks):
    with limited(host, tasks) as server:
        wait_until(lambda: server.exit_status is not None, "the refusal")
    (line,) = [line for line in server.log.splitlines() if line.startswith("ibscope: ")]
    assert server.exit_status == 1 and "TasksMax" in line and "listening" not in server.log


def test_a_build_on_the_systems_library_names_the_flag_that_helps(host):
    with limited(host, 24, program="ibscope_system_civetweb") as server:
        wait_until(lambda: server.exit_status is not None, "the refusal")
    assert server.exit_status == 1 and "lower --web.max-connections" in server.log
    with limited(host, 24, "--web.max-connections=8", program="ibscope_system_civetweb") as server:
        assert_serves_all_devices(port_of(server))
