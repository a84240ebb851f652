"""ibscope job, on a real Prometheus that holds a made-up history."""

import json

import pytest
from made_up_history import ALWAYS, Fabric, at, counting, during, prometheus_with, rising
from support import run_ibscope

from lab.certificates import LOOPBACK_NAMES, issue
from lab.prometheus import Prometheus

pytestmark = pytest.mark.values

ODD_ID = '7"}|.*'


def troubled(name, job_id, other_id):
    fabric = Fabric(name).job(job_id, 5, 30, 1, 3).job(other_id, 2, 35, 4)
    fabric.slow_receiver(4, 1, 10, 18).charge(job_id, 4, 10, 18)
    for end in fabric.adapter(3), fabric.facing(3):
        fabric.errors(end, "link_downed", counting(3, 20.1, 22.1, 22.2, 25.1, 33))
    return fabric


def fabrics():
    yield troubled("trial", "1", "2").job("11", 5, 30, 2).job("3", 36, 36.3, 2).job("4", 31, 38, 2, "lost1")

    twice = troubled("twice", "21", "22")
    twice.targets = [
        ({"instance": "one", "shard": "0"}, 0, lambda labels, _: labels.get("guid") != "0xb2"),
        ({"instance": "one", "shard": "1"}, 4, lambda labels, _: labels.get("guid", "0xb2") == "0xb2"),
        ({"instance": "other"}, 11, lambda *_: True),
    ]
    yield twice

    gap = Fabric("gap").job("31", 5, 35, 1).job("32", 15, 35, 2).job("33", 5, 15, 3)
    gap.targets = [({"instance": "gap"}, 0, lambda _, minute: not 12 < minute < 22)]
    yield gap

    reused = Fabric("reused", (0, 110)).job("41", 5, 15, 1).job("41", 95, 105, 2)
    reused.job("42", 5, 16, 1).job("42", 17, 18.5, 2, user="bob").job("43", 5, 15, 1).job("43", 30, 40, 2)
    yield reused.errors(reused.facing(1), "symbol_error", counting(10, each=500))

    array = Fabric("array").job("51_1", 5, 15, 1).job("51_2", 20, 30, 2).job("511", 5, 30, 3)
    array.job("52+0", 16, 30, 1).job("52+1", 16, 30, 2).job(ODD_ID, 5, 30, 4)
    yield array.errors(array.facing(1), "link_downed", counting(25))

    yield Fabric("idle", bytes_per_second=300).job("61", 5, 30, 1, 2)
    yield Fabric("compute").job("71", 5, 30, 1)
    yield Fabric("storage", hosts="compute", lists_jobs=False).slow_receiver(4, 1, 10, 18)
    other = Fabric("other", hosts="compute")
    yield other.errors(other.facing(1), "link_downed", counting(25))

    odd = Fabric("odd").job("81", 5, 30, 1).job("82", 5, 30, 2).job("83", 5, 15, 3).job("84", 5, 30, 4)
    odd.add("port_phy_errors_total", counting(10, each=4000), **odd.adapter(1), stage="symbol")
    odd.add("port_phy_ber_exceeded", during(10, 20), **odd.adapter(1), stage="symbol")
    odd.add("node_display_info", during(*ALWAYS), guid="0xb1", name="leaf1", display_name="leaf1 [b1]")
    odd.add("port_transmit_wait_seconds_total", during(0, 12), **odd.facing(2))
    odd.errors(odd.facing(3), "symbol_error", lambda minute: 900 if minute < 10 else 40)
    odd.add("port_transmit_wait_seconds_total", rising(0.5, 10, 20), **odd.facing(4))
    yield odd

    uplink = Fabric("uplink").job("91", 5, 30, 1, 3).job("92", 5, 30, 1, 2)
    for leaf in 1, 2:
        uplink.errors(uplink.uplink(leaf), "link_downed", counting(10))
    yield uplink

    noisy = Fabric("noisy").job("93", 5, 30, 1, 3)
    yield noisy.errors(noisy.uplink(2), "symbol_error", counting(10, each=500))
    unread = Fabric("unread").job("94", 5, 30, 1, 3)
    yield unread.errors(unread.uplink(2), "link_downed", during(0, 10))
    spare = Fabric("spare").job("95", 5, 30, 1, 3)
    yield spare.add("port_up", lambda minute: 0, **spare.uplink(1))
    unmetered = Fabric("unmetered").job("96", 5, 30, 1)
    yield unmetered.add("port_transmit_bytes_total", lambda minute: None, **unmetered.adapter(1))

    lean = Fabric("lean").job("101", 5, 30, 1).job("102", 5, 30, 2).job("103", 5, 30, 3).job("104", 5, 30, 4)
    lean.errors(lean.facing(1), "link_downed", counting(8))
    lean.errors(lean.facing(2), "symbol_error", counting(20.2, each=500))
    lean.errors(lean.facing(3), "link_downed", counting(2))
    lean.targets = [({"instance": "lean"}, 0, lambda _, minute: not 20 < minute < 20.4)]
    yield lean.make_lean()


@pytest.fixture(scope="module")
def prometheus(tmp_path_factory):
    with prometheus_with(fabrics(), tmp_path_factory.mktemp("history")) as running:
        yield running


@pytest.fixture
def ask(prometheus, tmp_path):
    def ask(*arguments, status):
        result = run_ibscope(tmp_path, "job", *arguments, "--json", f"--prometheus={prometheus.url}")
        assert (result.returncode, result.stderr.replace("ibscope: Asking Prometheus\n", "")) == (
            status,
            "",
        ), result.stdout
        return json.loads(result.stdout)

    return ask


def between(first, last):
    return f"--start={at(first)}", f"--end={at(last)}"


def missing(report):
    return [gap["kind"] for gap in report["missing"]]


@pytest.mark.parametrize(
    ("job", "other"), [("1", "2"), ("21", "22")], ids=["plain", "shards and two exporters"]
)
def test_a_slow_receiver_elsewhere_and_a_flapping_link(ask, job, other):
    report = ask(job, status=2)
    assert report["verdicts"] == ["held_up", "link_failed"]
    assert f"a slow receiver at leaf2 port 4 in fabric {report['fabrics'][0]}" in report["summary"]
    assert "for 8 minutes" in report["summary"] and f"traffic for job {other}" in report["summary"]
    assert report["lost_seconds"] == pytest.approx(0.8 * 480)
    assert [link["drops"] for link in report["links"]] == [4]
    assert report["run"]["start_seconds"] == pytest.approx(at(5), abs=2)
    assert report["run"]["end_seconds"] == pytest.approx(at(30), abs=2)
    (held,) = [event for event in report["timeline"] if event["kind"] == "held_up"]
    assert (held["start_seconds"], held["end_seconds"]) == pytest.approx((at(10), at(18)), abs=31)


def test_the_text_starts_with_the_verdict_and_ends_with_the_timeline(prometheus, tmp_path):
    lines = run_ibscope(tmp_path, "job", "1", f"--prometheus={prometheus.url}/graph").stdout.splitlines()
    assert lines[0].startswith("Job 1: the fabric held it up") and "A link failed under it" in lines[0]
    assert lines[-1].endswith("The job is last listed")


def test_a_bystander_had_nothing_wrong_and_an_idle_job_hardly_used_infiniband(ask):
    assert ask("11", status=0)["summary"] == "Job 11: nothing was wrong with the fabric."
    assert ask("61", status=0)["verdicts"] == ["hardly_used"]


def test_a_range_cuts_the_run(ask):
    assert ask("1", *between(19, 40), status=2)["verdicts"] == ["link_failed"]
    assert ask("1", *between(0, 14), status=2)["lost_seconds"] == pytest.approx(0.8 * 240, abs=13)
    assert "nothing was wrong with the fabric since" in ask("1", *between(6, 9), status=0)["summary"]


@pytest.mark.parametrize(
    ("job", "kinds"),
    [
        ("3", ["too_short"]),
        ("4", ["hosts_not_found"]),
        ("5", ["job_not_found"]),
        ("31", ["no_sweeps"]),
        ("32", ["start_unknown"]),
        ("33", ["end_unknown"]),
        ("82", ["stall_unknown"]),
    ],
)
def test_missing_data_is_named(ask, job, kinds):
    report = ask(job, status=3)
    assert (report["verdicts"], missing(report)) == (["data_missing"], kinds)


def test_a_reused_id_is_its_latest_run_and_a_requeued_job_is_all_of_them(ask):
    for job in "41", "42":
        report = ask(job, status=0)
        assert report["hosts"] == ["reused2"]
        assert [run["start_seconds"] for run in report["run"]["earlier"]] == pytest.approx([at(5)], abs=2)
    assert ask("41", f"--end={at(60)}", status=2)["hosts"] == ["reused1"]
    assert "pause" in [event["kind"] for event in ask("43", status=2)["timeline"]]


def test_an_id_covers_its_parts_each_at_its_own_time(ask):
    assert ask("51", status=0)["run"]["parts"] == ["51_1", "51_2"]
    assert ask("52", status=2)["hosts"] == ["array1", "array2"]
    assert ask("52+1", status=0)["hosts"] == ["array2"]


def test_ids_and_names_are_not_patterns(ask):
    assert missing(ask("5.", status=3)) == ["job_not_found"]
    assert ask(ODD_ID, status=0)["hosts"] == ["array4"]


def test_a_storage_fabric_is_read_and_another_clusters_is_not(ask):
    report = ask("71", status=2)
    assert (report["verdicts"], report["fabrics"]) == (["held_up"], ["compute", "storage"])
    assert [(root["fabric"], root["certain"]) for root in report["roots"]] == [("storage", False)]
    ask("71", "--fabric=compute", status=0)


def test_hosts_in_place_of_a_job(ask):
    report = ask("--hosts=TRIAL[1-2].example.org", *between(5, 30), status=2)
    assert report["hosts"] == ["trial1", "trial2"]
    assert "probably a slow receiver" in report["summary"] and "traffic for job 2" in report["summary"]
    ask("--hosts=trial2", *between(5, 30), status=0)
    assert len(ask("--fabric=trial", *between(19, 30), status=2)["hosts"]) == 4


def test_bit_errors_a_restarted_exporter_and_a_stall_without_a_root(ask):
    (link,) = ask("81", status=2)["links"]
    near, far = link["ends"]
    assert (near["bit_errors"], near["high_bit_error_rates"], far["name"]) == (4000, ["symbol"], "leaf1 [b1]")
    assert ask("83", status=0)["links"] == []
    assert ask("84", status=2)["lost_seconds"] == pytest.approx(300, rel=0.1)


def test_an_uplink_counts_only_for_a_job_that_may_have_used_it(ask):
    assert [(link["host"], link["drops"]) for link in ask("91", status=2)["links"]] == [(None, 1)]
    ask("92", status=0)


def test_an_uplink_is_judged_like_any_link_unless_it_is_down_all_along(ask):
    assert [(link["host"], link["failed"]) for link in ask("93", status=2)["links"]] == [(None, True)]
    (gap,) = ask("94", status=3)["missing"]
    assert gap["kind"] == "errors_unknown" and "leaf2 port 9" in gap["text"]
    assert ask("95", status=0)["links"] == []


def test_with_the_lean_profile_a_first_error_counts_in_full_and_no_series_means_none(ask):
    assert [link["drops"] for link in ask("101", status=2)["links"]] == [1]
    (link,) = ask("102", status=2)["links"]
    assert [end["errors"] for end in link["ends"]] == [{}, {"symbol_error": 500}]
    for job in "103", "104":
        assert ask(job, status=0)["verdicts"] == ["nothing_wrong"]


def test_unknown_traffic_is_missing_data(ask):
    assert [gap["kind"] for gap in ask("96", status=3)["missing"]] == ["traffic_unknown"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "expected a job's id"),
        (["1", "2"], "one job's id"),
        (["1", "--hosts=a"], "one job's id"),
        (["--hosts=a[1-"], "--hosts"),
        (["--hosts=a[1-999999]"], "--hosts"),
        (["1", "--start=yesterday"], "expected a time"),
        (["1", "--start=1h", "--end=2h"], "before --end"),
        (["1", "--start=2001-02-03T04:05Z"], "a year"),
        (["1", "--url=secret"], "unknown flag '--url';"),
        (["1", "--auth.user=ada"], "go together"),
    ],
)
def test_bad_arguments(prometheus, tmp_path, arguments, complaint):
    result = run_ibscope(tmp_path, "job", *arguments, f"--prometheus={prometheus.url}")
    assert (result.returncode, result.stdout) == (1, "") and complaint in result.stderr


def test_tls_a_password_and_a_path(tmp_path):
    authority = issue(tmp_path, "ca")
    server = issue(tmp_path, "server", authority, LOOPBACK_NAMES)
    config = {
        "tls_server_config": {"cert_file": str(server.certificate), "key_file": str(server.key)},
        "basic_auth_users": {"alice": "$2b$04$nXyKb7ZwW2liEmGeqYY2Z.xLeTB.Q5oEfXH9KQbbJkNcE9TWoplia"},
    }
    (tmp_path / "web.yml").write_text(json.dumps(config))
    (tmp_path / "password").write_text("secret\n")
    with Prometheus({}, tmp_path, 0, ["--web.config.file=web.yml", "--web.route-prefix=/prom"]) as empty:
        address = empty.wait_for_log(r'"Listening on" address=(\S+)\s')[1]
        empty.wait_for_log("Server is ready")
        login = "--auth.user=alice", "--auth.password-file=password"

        def run(path, *flags):
            url = f"--prometheus=https://{address}{path}"
            return run_ibscope(tmp_path, "job", "1", url, f"--tls.ca-file={authority.certificate}", *flags)

        assert "needs --collector.jobs" in run("/prom/", *login).stdout
        assert "cannot ask Prometheus" in run("/prom").stderr
        assert "status 404" in run("", *login).stderr
