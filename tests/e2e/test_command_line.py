"""Flags, and the ways of running that end by themselves."""

import os
import re
import socket
import subprocess

import pytest
from support import NO_REAL_FABRIC, exported_ports, linked_ports, run_ibscope, scrape_once

from lab.exporter import serve
from lab.process import built_program
from lab.scrape import Scrape


def test_version(tmp_path):
    result = run_ibscope(tmp_path, "--version")
    assert result.returncode == 0
    assert re.match(r"ibscope\b.*\d+\.\d+\.\d+", result.stdout)


def test_help_names_the_flags_and_fits_a_terminal(tmp_path):
    result = run_ibscope(tmp_path, "--help")
    assert (result.returncode, result.stderr) == (0, "")
    for flag in ("--web.listen-address", "--local-only", "--collector.NAME.interval", "--node-name-map"):
        assert flag in result.stdout
    assert max(len(line) for line in result.stdout.splitlines()) <= 110


def assert_refused(directory, flag, *mentions):
    result = run_ibscope(directory, "--web.listen-address=127.0.0.1:0", *NO_REAL_FABRIC, flag)
    assert result.returncode > 0
    (line,) = result.stderr.splitlines()
    for mention in mentions:
        assert mention in line
    assert result.stdout == ""


@pytest.mark.parametrize(
    "flag, mention",
    [
        ("--no-such-flag", "--no-such-flag"),
        ("stray", "stray"),
        ("--collector.perf.interval=soon", "--collector.perf.interval"),
        ("--collector.perf.interval=0s", "--collector.perf.interval"),
        ("--fabric.port=-1", "--fabric.port"),
        ("--fabric.port=256", "--fabric.port"),
        ("--web.listen-address=127.0.0.1:70000", "70000"),
        ("--node-name-map=absent.map", "absent.map"),
        ("--web.config.file=absent.yml", "absent.yml"),
        ("--topology.file=absent.topo", "absent.topo"),
        ("--state.file=absent/state.json", "absent/state.json"),
    ],
)
def test_a_bad_flag_gives_one_line(tmp_path, flag, mention):
    assert_refused(tmp_path, flag, mention)


@pytest.mark.parametrize(
    "flag, content, place",
    [
        ("--node-name-map", '0x1 "one"\n\nleaf "two"\n', "input:3"),
        (
            "--topology.file",
            'Switch\t8 "S-0000000000000001"\t# "leaf" base port 0 lid 1 lmc 0\n[x]\n',
            "input:2",
        ),
        ("--topology.file", "", "input"),
    ],
)
def test_a_bad_file_gives_one_line_with_its_place(tmp_path, flag, content, place):
    (tmp_path / "input").write_text(content)
    assert_refused(tmp_path, f"{flag}=input", place)


def test_a_port_that_is_taken_gives_one_line(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        address = f"127.0.0.1:{taken.getsockname()[1]}"
        assert_refused(tmp_path, f"--web.listen-address={address}", address)


def test_once_prints_the_fabric_and_nothing_about_the_process(tree, fabric):
    scrape = scrape_once(fabric)
    assert exported_ports(scrape) == linked_ports(tree)
    assert not [name for name in scrape.names if name.startswith("process_")]


@pytest.mark.parametrize(
    "flags, counters, links",
    [
        (["--no-collector.perf"], False, True),
        (["--collector.disable-defaults", "--collector.perf"], True, False),
        (["--local-only"], False, False),
    ],
)
def test_collectors_can_be_turned_off(fabric, flags, counters, links):
    scrape = scrape_once(fabric, *flags)
    assert bool(scrape.samples("port_transmit_bytes_total")) == counters
    assert bool(scrape.samples("link_info")) == links


def test_output_replaces_the_file_whole_and_for_all_to_read(tree, fabric, tmp_path):
    path = tmp_path / "ib.prom"
    umask = os.umask(0o077)
    try:
        assert scrape_once(fabric, f"--output={path}").text == ""
    finally:
        os.umask(umask)
    assert exported_ports(Scrape(path.read_text())) == linked_ports(tree)
    assert path.stat().st_mode & 0o777 == 0o644
    with path.open() as old:
        scrape_once(fabric, f"--output={path}", "--no-collector.perf")
        assert exported_ports(Scrape(old.read())) == linked_ports(tree)
    assert not exported_ports(Scrape(path.read_text()))
    assert list(tmp_path.iterdir()) == [path]


def test_output_that_fails_leaves_the_old_file(tmp_path):
    path = tmp_path / "ib.prom"
    path.write_text("old 1\n")
    flags = ["--once", "--local-only", "--path.sysfs=.", "--output", "ib.prom"]
    command = ["prlimit", "--fsize=1000", built_program("ibscope"), *flags]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 1 and "ib.prom: cannot write: File too large" in result.stderr
    assert path.read_text() == "old 1\n"
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("path, reason", [("absent/ib.prom", "No such file"), ("pipe", "not a regular file")])
def test_output_that_cannot_be_written_is_refused(tmp_path, path, reason):
    os.mkfifo(tmp_path / "pipe")
    result = run_ibscope(tmp_path, "--once", *NO_REAL_FABRIC, f"--output={path}")
    assert result.returncode == 1
    assert result.stderr.startswith(f"ibscope: {path}: cannot write: {reason}")


def test_local_only_is_ready_at_once_and_follows_sysfs(tmp_path):
    port = tmp_path / "sys/class/infiniband/ibp24s0/ports/1"
    (tmp_path / "sys").mkdir()
    with serve(["--local-only", "--path.sysfs=sys", *NO_REAL_FABRIC], tmp_path, ready=False) as exporter:
        assert exporter.get("/-/ready").status == 200
        assert not exporter.scrape().samples("local_port_info")
        (port / "counters").mkdir(parents=True)
        (port / "counters/port_xmit_data").write_text("25\n")
        scrape = exporter.scrape_when(lambda now: now.samples("local_transmit_bytes_total"), "the adapter")
    assert scrape.value("local_transmit_bytes_total", device="ibp24s0", port="1") == 100
    assert {sample.labels["collector"] for sample in scrape.samples("exporter_collector_success")} == {
        "sysfs"
    }
