"""The child process that walks the fabric, and the key that it is given."""

import os
import signal
from pathlib import Path

import pytest
from support import FAST_SWEEPS, FAST_WALKS, exported_ports, linked_ports, run_ibscope, succeeded

from lab.exporter import watch
from lab.process import children_of, is_running, wait_until

M_KEY = 0x5EC2E7C0DE5EC2E7


def catch_walker(exporter):
    """Returns the process id of a walker that has been stopped in the middle of its work."""

    def attempt():
        for pid in children_of(exporter.pid):
            try:
                # Until it has loaded its program it is a copy of the exporter, which waits for it.
                if command_line(pid) in (b"", command_line(exporter.pid)):
                    continue
                os.kill(pid, signal.SIGSTOP)
                wait_until(lambda: not is_running(pid) or is_stopped(pid), "the walker to stop")
                return pid if is_running(pid) else None
            except (FileNotFoundError, ProcessLookupError):
                continue

    return wait_until(attempt, "a walker", pause=0)


def command_line(pid):
    return Path(f"/proc/{pid}/cmdline").read_bytes()


def is_stopped(pid):
    return "(stopped)" in Path(f"/proc/{pid}/status").read_text()


def test_a_walker_that_is_killed_costs_one_walk(tree, fabric):
    with watch(fabric, FAST_SWEEPS, FAST_WALKS) as exporter:
        os.kill(catch_walker(exporter), signal.SIGKILL)
        exporter.wait_for_log("signal")
        assert exported_ports(exporter.scrape_after("perf")) == linked_ports(tree)
        assert succeeded(exporter.scrape_after("topology"), "topology")


def test_a_walker_that_hangs_is_ended_and_sweeps_go_on(tree, fabric):
    # The first walk has the same timeout, and must meet it.
    with watch(fabric, FAST_SWEEPS, FAST_WALKS, "--collector.topology.timeout=5s") as exporter:
        walker = catch_walker(exporter)
        assert exported_ports(exporter.scrape_after("perf")) == linked_ports(tree)
        # A scrape can show an overdue walk as failed before its walker has been ended.
        exporter.wait_for_log("the walk did not finish in time")
        failed = exporter.scrape()
        assert not succeeded(failed, "topology")
        assert walker not in children_of(exporter.pid)
        assert exported_ports(failed) == linked_ports(tree)


def test_sigterm_leaves_no_walker_behind(fabric):
    with watch(fabric, FAST_WALKS) as exporter:
        walker = catch_walker(exporter)
    assert not is_running(walker)


def assert_key_absent(text):
    for spelling in (f"{M_KEY:x}", str(M_KEY)):
        assert spelling not in text.lower()


def test_the_m_key_shows_nowhere(fabric, tmp_path):
    key, state = tmp_path / "key", tmp_path / "state"
    key.write_text(f"{M_KEY:#x}\n")
    key.chmod(0o600)
    flags = f"--fabric.mkey-file={key}", f"--state.file={state}", "--log.level=debug", FAST_WALKS
    with watch(fabric, *flags) as exporter:
        walker = catch_walker(exporter)
        for pid in (exporter.pid, walker):
            assert_key_absent(
                (command_line(pid) + Path(f"/proc/{pid}/environ").read_bytes()).decode("latin-1")
            )
        os.kill(walker, signal.SIGCONT)
        scrape = exporter.scrape_after("topology")
    assert succeeded(scrape, "topology")
    for text in (scrape.text, exporter.log, state.read_text()):
        assert_key_absent(text)


@pytest.mark.parametrize("content", [f"{M_KEY:#x}z", f"m_key {M_KEY:#x}"])
def test_a_malformed_key_file_is_named_but_not_quoted(tmp_path, content):
    (tmp_path / "secret").write_text(content)
    result = run_ibscope(tmp_path, "--once", "--fabric.ca=absent0", "--fabric.mkey-file=secret")
    assert result.returncode > 0 and "secret" in result.stderr
    assert_key_absent(result.stdout + result.stderr)
