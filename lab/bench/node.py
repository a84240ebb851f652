"""Compares --local-only with node_exporter's InfiniBand collector, on one sysfs tree."""

import argparse
import gzip
import http.client
import re
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from statistics import median
from typing import Iterator, NamedTuple, Sequence

from lab import web
from lab.bench.report import Target, print_targets
from lab.captures import captures_directory
from lab.process import LabError, Process, built_program, installed_program
from lab.scrape import Scrape
from lab.usage import cpu_seconds, peak_bytes

_SCRAPES_PER_ROUND = 20
# ibscope serves its last reading again within its interval, which is set far below this.
_PAUSE_SECONDS = 0.02
_READ_FILE = re.compile(r"read(?:64)?\(\d+<([^>]*)>")


class Program(NamedTuple):
    name: str
    command: list[str]
    listening: str  # A pattern for the log, with the port as its group.
    port_metric: str  # It has a series for each port whose counters were read.


class Cost(NamedTuple):
    name: str
    cpu_seconds: list[float]  # For one scrape, in each round.
    peak_bytes: int
    file_reads: int  # For one scrape, after the first.
    series: int
    ports: int


class Costs(NamedTuple):
    ours: Cost
    theirs: Cost

    @property
    def cpu_ratio(self) -> float:
        """Round by round, because the machine's speed drifts."""
        return median(one / other for one, other in zip(self.ours.cpu_seconds, self.theirs.cpu_seconds))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--sysfs",
        type=Path,
        default=captures_directory() / "sysfs/gpud-h100",
        metavar="DIR",
        help="for node: a tree with class/infiniband (default: the capture gpud-h100)",
    )


def _programs(sysfs: Path) -> tuple[Program, Program]:
    shared = [f"--web.listen-address={web.LOOPBACK}:0", f"--path.sysfs={sysfs}"]
    only_infiniband = ["--collector.disable-defaults", "--collector.infiniband"]
    return (
        Program(
            "ibscope --local-only",
            [built_program("ibscope"), *shared, "--local-only", "--collector.sysfs.interval=1ms"],
            r"listening on \S+:(\d+)\s",
            "infiniband_local_transmit_packets_total",
        ),
        Program(
            "node_exporter",
            [installed_program("prometheus-node-exporter"), *shared, *only_infiniband],
            r'"Listening on" address=\S+:(\d+)\s',
            "node_infiniband_port_packets_transmitted_total",
        ),
    )


class _Scraped(NamedTuple):
    """Scraped as Prometheus does it: with gzip, on one connection."""

    process: Process
    connection: http.client.HTTPConnection

    def scrape(self) -> bytes:
        time.sleep(_PAUSE_SECONDS)
        self.connection.request("GET", "/metrics", headers={"Accept-Encoding": "gzip"})
        response = self.connection.getresponse()
        if response.status != 200:
            raise self.process.failure(f"answered a scrape with status {response.status}")
        return response.read()

    def parsed(self) -> Scrape:
        return Scrape(gzip.decompress(self.scrape()).decode())


@contextmanager
def _running(program: Program, wrapper: Sequence[str] = ()) -> Iterator[_Scraped]:
    with tempfile.TemporaryDirectory() as name, Process([*wrapper, *program.command], Path(name)) as process:
        port = int(process.wait_for_log(program.listening)[1])
        with closing(web.Client().connect(port)) as connection:
            scraped = _Scraped(process, connection)
            scraped.scrape()
            yield scraped


def _count_file_reads(program: Program, sysfs: Path) -> int:
    """In a process of its own, because tracing costs CPU."""
    strace = [installed_program("strace"), "-Dfy", "--trace=read,pread64", "--output=reads"]
    with _running(program, strace) as scraped:
        trace = scraped.process.directory / "reads"
        before = len(trace.read_text())
        scraped.scrape()
        paths = set(_READ_FILE.findall(trace.read_text()[before:]))
        return sum(Path(path).is_relative_to(sysfs) for path in paths)


def _cpu_in_a_round(pair: Sequence[_Scraped]) -> list[float]:
    before = [cpu_seconds(scraped.process.pid) for scraped in pair]
    for _ in range(_SCRAPES_PER_ROUND):
        for scraped in pair:
            scraped.scrape()
    after = [cpu_seconds(scraped.process.pid) for scraped in pair]
    return [(end - start) / _SCRAPES_PER_ROUND for start, end in zip(before, after)]


def measure(sysfs: Path, round_count: int) -> Costs:
    sysfs = sysfs.resolve()
    if not (sysfs / "class/infiniband").is_dir():
        raise LabError(f"there is no class/infiniband in {sysfs}; --sysfs names the tree")
    programs = _programs(sysfs)
    costs = []
    with ExitStack() as stack:
        pair = [stack.enter_context(_running(program)) for program in programs]
        rounds = [_cpu_in_a_round(pair) for _ in range(round_count)]
        scrapes = [scraped.parsed() for scraped in pair]
        for program, scraped, scrape, cpu in zip(programs, pair, scrapes, zip(*rounds)):
            peak = peak_bytes(scraped.process.pid)
            series = sum(len(scrape.samples(name)) for name in scrape.names)
            ports = len(scrape.samples(program.port_metric))
            costs.append(Cost(program.name, [*cpu], peak, _count_file_reads(program, sysfs), series, ports))
    ours, theirs = costs
    if not ours.ports or ours.ports != theirs.ports:
        raise LabError(f"ibscope read {ours.ports} ports and node_exporter {theirs.ports}: no comparison")
    if scrapes[0].value("exporter_collector_runs_total") < round_count * _SCRAPES_PER_ROUND:
        raise LabError("ibscope did not read the files for each scrape: no comparison")
    return Costs(ours, theirs)


def print_costs(costs: Costs) -> None:
    print(f"{f'{costs.ours.ports} ports':22}{'CPU for a scrape':>18}{'fastest':>10}{'slowest':>10}", end="")
    print(f"{'peak memory':>13}{'file reads':>12}{'series':>8}")
    for cost in costs:
        times = [1000 * seconds for seconds in cost.cpu_seconds]
        print(f"{cost.name:22}{median(times):15.2f} ms{min(times):7.2f} ms{max(times):7.2f} ms", end="")
        print(f"{cost.peak_bytes / 10**6:10.1f} MB{cost.file_reads:12}{cost.series:8}")
    print_targets(targets(costs), "On a compute node")


def targets(costs: Costs) -> list[Target]:
    return [
        Target("CPU for a scrape ÷ node_exporter's", costs.cpu_ratio, 0.5),
        Target("peak memory ÷ node_exporter's", costs.ours.peak_bytes / costs.theirs.peak_bytes, 1),
    ]
