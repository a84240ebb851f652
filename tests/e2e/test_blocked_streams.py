"""Standard streams that nobody reads, and files that never end."""

import fcntl
import json
import os
import re
import signal
import socket
import subprocess
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from support import NO_REAL_FABRIC

from lab import web
from lab.process import PATIENCE_SECONDS, built_program, children_of, is_running, wait_until
from lab.scrape import Scrape

LOCAL = ["--local-only", "--path.sysfs=."]
ANY_PORT = f"--web.listen-address={web.LOOPBACK}:0"
DROPPED = "exporter_log_lines_dropped_total"


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:

        def started(*flags, **streams):
            streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, **streams}
            child = subprocess.Popen([built_program("ibscope"), *flags], cwd=tmp_path, text=True, **streams)
            stack.enter_context(child)
            stack.callback(child.kill)
            return child

        yield started


class FullPipe:
    def __init__(self):
        self.reader, self.writer = os.pipe()
        os.write(self.writer, b"\n" * fcntl.fcntl(self.writer, fcntl.F_GETPIPE_SZ))
        os.set_blocking(self.reader, False)
        self.text = ""

    def drain(self):
        with suppress(BlockingIOError):
            self.text += os.read(self.reader, 1 << 20).decode()
        return self.text


@pytest.fixture
def full_pipe():
    pipe = FullPipe()
    yield pipe
    os.close(pipe.reader)
    os.close(pipe.writer)


@pytest.fixture
def port():
    """For a server whose log cannot be read. The bound socket keeps the port from other tests."""
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind((web.LOOPBACK, 0))
        yield holder.getsockname()[1]


def scrape(port):
    def answer():
        with suppress(ConnectionRefusedError):
            return web.request(port, "/metrics")

    return Scrape(wait_until(answer, "the server").body.decode())


def wait_for_reader(fifo):
    """Returns the writing end, which keeps the reader waiting for as long as it is open."""

    def opened():
        with suppress(OSError):
            return os.fdopen(os.open(fifo, os.O_WRONLY | os.O_NONBLOCK), "w")

    return wait_until(opened, f"a reader of {fifo}")


def end_with(child, number):
    child.send_signal(number)
    return child.wait(PATIENCE_SECONDS / 2)


def test_with_a_full_stderr_it_serves_and_stops(start, full_pipe, port):
    flags = f"--web.listen-address={web.LOOPBACK}:{port}", "--path.sysfs=.", *NO_REAL_FABRIC
    server = start(*flags, stderr=full_pipe.writer)
    wait_until(lambda: scrape(port).get("exporter_collector_success", collector="perf") == 0, "a failure")
    assert web.request(port, "/-/healthy").status == 200
    assert end_with(server, signal.SIGTERM) == 0


def test_dropped_log_lines_are_counted_and_told_once_stderr_drains(start, full_pipe, port):
    flags = f"--web.listen-address={web.LOOPBACK}:{port}", "--log.level=debug"
    server = start(*LOCAL, *flags, stderr=full_pipe.writer)
    assert scrape(port).get(DROPPED) is not None

    def log_a_reload():
        server.send_signal(signal.SIGHUP)
        return scrape(port).value(DROPPED) >= 3

    def told():
        return sum(map(int, re.findall(r"warning: (\d+) log lines? w\w+ dropped", full_pipe.drain())))

    wait_until(log_a_reload, "dropped lines")
    wait_until(lambda: told() == scrape(port).value(DROPPED), "the number in the log")
    assert "listening on" in full_pipe.text


@pytest.mark.parametrize("flags, status", [([*LOCAL, "--once", "--output=out"], 0), (["--nonsense"], 1)])
def test_a_full_stderr_does_not_keep_a_single_run_from_ending(start, full_pipe, flags, status):
    assert start(*flags, stderr=full_pipe.writer).wait(PATIENCE_SECONDS) == status


def test_a_single_run_waits_for_a_late_reader_of_its_log(start, full_pipe, tmp_path):
    once = start(*LOCAL, "--once", "--state.file=state", stderr=full_pipe.writer)
    wait_until((tmp_path / "state.lock").exists, "the start")
    wait_until(lambda: full_pipe.drain() and once.poll() is not None, "the end")
    assert "no RDMA device" in full_pipe.drain() and "dropped" not in full_pipe.text


@pytest.mark.parametrize("command, status", [("--once", -signal.SIGTERM), ("check", 3), ("top", 0)])
def test_a_signal_ends_a_command_whose_stdout_is_full(start, full_pipe, tmp_path, command, status):
    (tmp_path / "class/infiniband").mkdir(parents=True)
    child = start(command, *LOCAL, stdout=full_pipe.writer)
    wait_until(lambda: "pipe_write" in Path(f"/proc/{child.pid}/wchan").read_text(), "the blocked write")
    assert end_with(child, signal.SIGTERM) == status


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
@pytest.mark.parametrize("flag", ["--topology.file", "--node-name-map", "--topology.expected"])
@pytest.mark.parametrize("command", [ANY_PORT, "--once", "check", "top"])
def test_a_signal_ends_the_loading_of_a_file(start, tmp_path, command, flag, number):
    os.mkfifo(tmp_path / "fifo")
    child = start(command, f"{flag}=fifo", *NO_REAL_FABRIC)
    with wait_for_reader(tmp_path / "fifo"):
        assert end_with(child, number) == {"--once": -number, "check": 3}.get(command, 0)
    assert child.stdout.read() == ("UNKNOWN: interrupted\n" if command == "check" else "")


def test_a_check_that_is_interrupted_while_loading_still_prints_json(start, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    check = start("check", "--json", "--fabric.mkey-file=fifo", *NO_REAL_FABRIC)
    with wait_for_reader(tmp_path / "fifo"):
        assert end_with(check, signal.SIGTERM) == 3
    assert json.load(check.stdout)["summary"] == "interrupted"


def test_an_interrupted_single_run_leaves_no_child_and_no_file(start, tmp_path):
    squeue = tmp_path / "squeue"
    squeue.write_text("#!/bin/sh\nsleep 100 &\nwait\n")
    squeue.chmod(0o755)
    flags = "--collector.jobs", f"--collector.jobs.squeue={squeue}", "--collector.jobs.timeout=100s"
    once = start("--once", "--output=out", *LOCAL, *flags)
    (shell,) = wait_until(lambda: children_of(once.pid), "squeue")
    (sleep,) = wait_until(lambda: children_of(shell), "its child")
    assert end_with(once, signal.SIGTERM) == -signal.SIGTERM
    wait_until(lambda: not is_running(shell) and not is_running(sleep), "their end")
    assert list(tmp_path.iterdir()) == [squeue]


def test_a_reload_that_hangs_shows_as_failed(start, tmp_path, port):
    config = tmp_path / "web.yml"
    config.touch()
    server = start(*LOCAL, f"--web.listen-address={web.LOOPBACK}:{port}", f"--web.config.file={config}")

    def wait_for_outcome(value):
        wait_until(lambda: scrape(port).value("exporter_config_last_reload_successful") == value, str(value))

    wait_for_outcome(1)
    config.unlink()
    os.mkfifo(config)
    server.send_signal(signal.SIGHUP)
    with wait_for_reader(config):
        wait_for_outcome(0)
    wait_for_outcome(1)
