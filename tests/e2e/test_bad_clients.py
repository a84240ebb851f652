"""The limits on clients."""

import gzip
import http.client
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from support import FAST_SWEEPS

from lab import web
from lab.exporter import watch
from lab.fabric import simulate
from lab.fat_tree import two_level
from lab.process import PATIENCE_SECONDS
from lab.scrape import Scrape

SCRAPE = b"GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n"
DROPPED = "exporter_http_clients_dropped_total"
# Only the need for room can then end a connection while a test runs.
NO_DEADLINES = ["--web.request-timeout=1h", "--web.response-timeout=1h"]


@pytest.fixture(scope="module")
def large_exporter(tmp_path_factory):
    """Starts exporters whose scrapes, thanks to long names, are too large for the sockets' buffers."""
    tree = two_level(hosts=8, leaves=2, spines=2)
    names = tmp_path_factory.mktemp("names") / "map"
    names.write_text(
        "".join(f'{node.guid_label} "{"n" * 2000}"\n' for node in {port.node for port in tree.peers})
    )
    with simulate(tree) as fabric:
        yield lambda *flags: watch(fabric, FAST_SWEEPS, f"--node-name-map={names}", *flags)


@pytest.fixture(scope="module")
def patient(large_exporter):
    with large_exporter(*NO_DEADLINES) as exporter:
        assert len(exporter.get("/metrics").body) > 1_000_000
        yield exporter


@pytest.fixture(scope="module")
def hasty(large_exporter):
    # The tests' own scrapes must meet these too.
    with large_exporter("--web.request-timeout=3s", "--web.response-timeout=3s") as exporter:
        yield exporter


@pytest.fixture
def connect():
    """Opens a connection that takes in little unless it is read."""
    with ExitStack() as stack:

        def opened(exporter, sent=b""):
            connection = stack.enter_context(socket.socket())
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16384)
            connection.settimeout(PATIENCE_SECONDS)
            connection.connect((web.LOOPBACK, exporter.port))
            connection.sendall(sent)
            return connection

        yield opened


def own_metrics(exporter):
    return exporter.scrape("sysfs")


def wait_for_drop(exporter, reason):
    exporter.wait_until(lambda: own_metrics(exporter).value(DROPPED, reason=reason), f"a drop for {reason}")


def assert_still_works(exporter):
    assert exporter.get("/-/healthy").status == 200
    assert exporter.scrape_after("perf").samples("port_transmit_bytes_total")


def body_from(connection):
    with http.client.HTTPResponse(connection) as response:
        response.begin()
        return response.read()


def test_a_hundred_scrapers_at_once_all_get_whole_answers(patient):
    together = threading.Barrier(100)

    def ports_in_scrape(number):
        together.wait()
        response = patient.get("/metrics", {"Accept-Encoding": "gzip" if number % 2 else "identity"})
        assert response.status == 200
        text = gzip.decompress(response.body) if number % 2 else response.body
        return text.count(b"\ninfiniband_port_transmit_bytes_total{")

    with ThreadPoolExecutor(100) as pool:
        assert list(pool.map(ports_in_scrape, range(100))) == [24] * 100


def test_hundreds_of_idle_connections_make_room(patient, connect):
    connections = [connect(patient, SCRAPE[: number % 20]) for number in range(300)]
    assert_still_works(patient)
    assert connections[0].recv(1) == b""
    assert own_metrics(patient).value(DROPPED, reason="idle") >= 300 - 128


def stalled_so_far(exporter):
    response = exporter.get("/metrics?shard=255/256")
    return response.status == 200 and Scrape(response.body.decode()).value(DROPPED, reason="stalled")


def test_hundreds_of_stopped_readers_make_room(patient, connect):
    def dropped():
        # A client that is cut leaves its place to one that would have been turned away.
        scrape = own_metrics(patient)
        return sum(scrape.value(DROPPED, reason=reason) for reason in ("busy", "stalled", "idle"))

    before = dropped()
    connections = [connect(patient, SCRAPE) for _ in range(300)]
    assert patient.get("/-/healthy").status == 200
    # The newest request may be one of theirs until all have been read.
    patient.wait_until(lambda: patient.get("/metrics").status == 200, "a turn")
    # That may have been one of the turns that slow readers add, before any of them has stalled.
    patient.wait_until(lambda: stalled_so_far(patient), "a stalled reader to be cut")
    for connection in connections:
        connection.close()
    patient.wait_until(lambda: dropped() - before >= 300 - 128, "all that had no room to be counted")
    assert own_metrics(patient).value(DROPPED, reason="busy") > 0
    assert_still_works(patient)


def test_as_many_slow_readers_as_turns_hold_up_no_scrape_and_get_whole_answers(large_exporter, connect):
    with large_exporter(*NO_DEADLINES) as exporter:
        readers = [connect(exporter, SCRAPE) for _ in range(16)]
        for reader in readers:
            reader.recv(1, socket.MSG_PEEK)
        assert exporter.scrape().value(DROPPED, reason="stalled") == 0
        assert all(b"infiniband_exporter_build_info" in body_from(reader) for reader in readers)


def test_clients_that_hang_up_leave_nothing_behind(patient, connect):
    def descriptors():
        return own_metrics(patient).value("process_open_fds")

    for number in range(60):
        with connect(patient, SCRAPE) as connection:
            if number % 2:
                connection.recv(1000)
    patient.wait_until(lambda: descriptors() < 20, "their sockets to close")
    assert_still_works(patient)


@pytest.mark.parametrize(
    "sent, answer",
    [
        (b"GET /" + b"a" * 16379, b"400"),
        (b"\x00\xff\r\n\r\n", b"400"),
        (b"POST /metrics HTTP/1.1\r\nHost: x\r\nContent-Length: 99999999999\r\n\r\n", b"405"),
    ],
    ids=["endless", "binary", "body"],
)
def test_a_bad_request_is_answered_without_waiting_for_more(patient, connect, sent, answer):
    connection = connect(patient, sent)
    assert connection.recv(12).split()[1] == answer
    with suppress(ConnectionResetError):
        while connection.recv(4096):
            pass


def test_a_request_that_trickles_in_meets_its_deadline(hasty, connect):
    connection = connect(hasty, b"GET /")

    def is_cut_off():
        with suppress(ConnectionError):
            connection.send(b"a")
            return False
        return True

    hasty.wait_until(is_cut_off, "the end of the connection")
    wait_for_drop(hasty, "request_timeout")


def test_a_slow_reader_meets_its_deadline_unless_its_scrape_timeout_is_longer(hasty, connect):
    prometheus = connect(hasty, SCRAPE[:-2] + b"X-Prometheus-Scrape-Timeout-Seconds: 1e99\r\n\r\n")
    prometheus.recv(1, socket.MSG_PEEK)
    other = connect(hasty, SCRAPE[:-2] + b"X-Prometheus-Scrape-Timeout-Seconds: nan\r\n\r\n")
    wait_for_drop(hasty, "response_timeout")
    with pytest.raises((http.client.IncompleteRead, ConnectionError)):
        body_from(other)
    assert b"infiniband_exporter_build_info" in body_from(prometheus)


def test_it_stops_cleanly_among_bad_clients(large_exporter, connect):
    with large_exporter(*NO_DEADLINES, "--web.max-connections=8") as exporter:
        connect(exporter, SCRAPE).recv(1)
        for sent in (SCRAPE, b"", b"GET") * 5:
            connect(exporter, sent)
    assert exporter.exit_status == 0
