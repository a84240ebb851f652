"""A real slurmctld, schedulers that misbehave, the documented recipes, and the recording rules."""

import json
import os
import re
import subprocess

import pytest
from support import FAST_SWEEPS, NO_REAL_FABRIC, REPOSITORY, assert_promtool_accepts, run_ibscope, succeeded

from lab.exporter import serve, watch
from lab.process import is_running, wait_until
from lab.prometheus import scrape_with_prometheus
from lab.rules import hastened_rules
from lab.scrape import Scrape
from lab.slurm import run_slurm
from lab.traffic import Load, TrafficPlayer

ONLY_JOBS = ["--local-only", "--no-collector.sysfs", "--collector.jobs", *NO_REAL_FABRIC]
FAST_JOBS = "--collector.jobs.interval=50ms"


def hosts_by_job(scrape):
    hosts = {}
    for sample in scrape.samples("host_job_info"):
        hosts.setdefault(sample.labels["job_id"], set()).add(sample.labels["host"])
    return hosts


def write_program(path, text):
    path.write_text(text)
    path.chmod(0o755)
    return path


def test_jobs_of_a_real_slurm(tmp_path):
    nodes = ["n008", "n009", "n010", "n012", "r1n1", "r1n2", "r2n1", "gpu1"]
    forgery = 'a"|<>\n99|n012|root|x|batch|forged'
    with run_slurm(nodes) as slurm:
        plain = slurm.allocate("--nodelist=n[008-010,012],r1n[1-2]", "--account=physics", "--job-name=heat")
        hostile = slurm.allocate("--nodelist=n008", f"--account={forgery}", f"--job-name={forgery}")
        mixed = slurm.allocate("--nodelist=r2n1", ":", "--nodelist=gpu1", "--partition=secret")
        submit = "sbatch", "--parsable", "--wrap=true", "--nodelist=gpu1"
        slurm.run(*submit, "--hold")
        array = slurm.run(*submit, "--array=1-2").strip()
        expected = {plain: set(nodes[:6]), hostile: {"n008"}, f"{mixed}+0": {"r2n1"}}
        expected |= {job: {"gpu1"} for job in (f"{mixed}+1", f"{array}_1", f"{array}_2")}

        environment = slurm.client_environment | {"SQUEUE_FORMAT2": "jobid"}
        with serve([*ONLY_JOBS, FAST_JOBS], tmp_path, environment) as exporter:
            scrape = exporter.scrape_when(lambda seen: seen.total("jobs_running") >= 6, "the array to start")
            assert hosts_by_job(scrape) == expected
            assert succeeded(scrape, "jobs")
            assert_promtool_accepts(scrape)
            described = {"user": slurm.user, "account": "physics", "partition": "batch", "job_name": "heat"}
            assert len(scrape.samples("host_job_info", job_id=plain, **described)) == 6
            labels = scrape.sample("host_job_info", job_id=hostile).labels
            assert labels["job_name"] == labels["account"] == forgery.replace("\n", " ")
            assert "account" not in scrape.sample("host_job_info", job_id=f"{array}_1").labels

            slurm.run("scancel", plain)
            assert hosts_by_job(exporter.scrape_after("jobs")).keys() == expected.keys() - {plain}


def test_a_frozen_slurmctld_affects_nothing_else(fabric, tmp_path):
    flags = [FAST_SWEEPS, "--collector.jobs", FAST_JOBS, "--collector.jobs.timeout=1s"]
    with run_slurm(["node0001"]) as slurm:
        job = slurm.allocate()
        environment = fabric.client_environment() | slurm.client_environment
        with serve([*flags, "--collector.jobs.max-age=1s"], tmp_path, environment) as exporter:
            exporter.scrape_when(hosts_by_job, "the job")
            with slurm.frozen():
                exporter.wait_for_log("squeue did not finish within --collector.jobs.timeout")
                # That line may be from a slow squeue before the freeze.
                exporter.scrape_when(
                    lambda seen: not hosts_by_job(seen) and not succeeded(seen, "jobs"), "the old jobs to go"
                )
                scrape = exporter.scrape_after("perf")
                assert succeeded(scrape, "perf") and not succeeded(scrape, "jobs")
            assert hosts_by_job(exporter.scrape_when(hosts_by_job, "recovery")) == {job: {"node0001"}}


def test_stopping_ends_a_squeue_that_hangs(tmp_path):
    squeue = write_program(
        tmp_path / "squeue", "#!/bin/sh\necho $$ > pid.new\nmv pid.new pid\nexec sleep 600\n"
    )
    flags = [f"--collector.jobs.squeue={squeue}", "--collector.jobs.timeout=10m"]
    with serve([*ONLY_JOBS, *flags], tmp_path) as exporter:
        exporter.wait_until((tmp_path / "pid").exists, "squeue to start")
    wait_until(lambda: not is_running(int((tmp_path / "pid").read_text())), "squeue to end")


@pytest.mark.parametrize(
    "script, message",
    [
        (None, "cannot run ./squeue: No such file or directory"),
        ("echo 'Unable to contact slurm controller' >&2; exit 1", "status 1: Unable to contact slurm"),
        ("kill -KILL $$", "ended with signal 9"),
        ("echo JOBID NAME", "squeue printed 'JOBID NAME', which is not a whole row"),
    ],
)
def test_a_failing_squeue_is_explained(tmp_path, script, message):
    if script:
        write_program(tmp_path / "squeue", f"#!/bin/sh\n{script}\n")
    result = run_ibscope(tmp_path, "--once", *ONLY_JOBS, "--collector.jobs.squeue=./squeue")
    assert message in result.stderr
    assert Scrape(result.stdout).value("exporter_collector_success", collector="jobs") == 0
    assert Scrape(result.stdout).get("jobs_running") is None


@pytest.mark.parametrize(
    "flags, expected",
    [
        ([], None),
        (["--collector.jobs.file=jobs"], 1),
        (["--collector.jobs.file=jobs", "--collector.disable-defaults"], 1),
        (["--collector.jobs.file=jobs", "--no-collector.jobs"], None),
    ],
)
def test_it_is_off_until_a_file_turns_it_on(tmp_path, flags, expected):
    (tmp_path / "jobs").write_text("1 n1\n")
    result = run_ibscope(
        tmp_path, "--once", "--local-only", f"--path.sysfs={tmp_path}", *NO_REAL_FABRIC, *flags
    )
    assert result.returncode == 0, result.stderr
    assert Scrape(result.stdout).get("exporter_collector_success", collector="jobs") == expected


def test_the_timeout_holds_while_a_file_of_bad_rows_is_read(tmp_path):
    (tmp_path / "jobs").write_text("x\n" * 2_000_000)
    result = run_ibscope(
        tmp_path, "--once", *ONLY_JOBS, "--collector.jobs.file=jobs", "--collector.jobs.timeout=50ms"
    )
    assert "jobs was not read within --collector.jobs.timeout" in result.stderr


def qstat_jobs(first_hosts):
    common = {"Job_Owner": "user1@login.example", "queue": "workq", "Job_Name": "heat"}
    return {
        "41.head.example": common | {"job_state": "R", "exec_host": first_hosts, "Account_Name": "physics"},
        "42[].head.example": common | {"job_state": "B"},
        "42[1].head.example": common | {"job_state": "R", "exec_host": "n3/0", "Job_Name": 'a"\n9 n9'},
        "43.head.example": common | {"job_state": "Q"},
        "44.head.example": common | {"job_state": "E", "exec_host": "n4/0"},
    }


def pbs_output(jobs):
    return json.dumps({"pbs_server": "head.example"} | ({"Jobs": jobs} if jobs else {}), indent=4)


def torque_output(jobs):
    rows = [{"Job_Id": job} | fields for job, fields in jobs.items()]
    xml = "".join("<Job>" + "".join(f"<{k}>{v}</{k}>" for k, v in row.items()) + "</Job>" for row in rows)
    return f'<?xml version="1.0"?>\n<Data>{xml}</Data>\n' if jobs else ""


@pytest.mark.parametrize(
    "language, output_of, exec_host",
    [
        ("bash", pbs_output, "n1/0*8+n1/1*8+n2.example/0"),
        ("python", torque_output, "n1/0-3,8+n2.example/0-15"),
    ],
)
def test_the_documented_recipes(tmp_path, language, output_of, exec_host):
    code = re.search(rf"```{language}\n(.*?)```", (REPOSITORY / "docs/jobs.md").read_text(), re.DOTALL)[1]
    recipe = write_program(tmp_path / "list-jobs", code)
    write_program(tmp_path / "qstat", "#!/bin/sh\nexec cat sample\n")

    def run_recipe():
        environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
        with (tmp_path / "jobs").open("w") as output:
            return subprocess.run([recipe], cwd=tmp_path, env=environment, stdout=output).returncode

    def scrape_of(jobs):
        (tmp_path / "sample").write_text(output_of(jobs))
        return scrape_listed()

    def scrape_listed():
        assert run_recipe() == 0
        scrape = Scrape(run_ibscope(tmp_path, "--once", *ONLY_JOBS, "--collector.jobs.file=jobs").stdout)
        assert succeeded(scrape, "jobs")
        return scrape

    assert run_recipe() != 0
    assert scrape_of({}).value("jobs_running") == 0
    scrape = scrape_of(qstat_jobs(exec_host))
    assert hosts_by_job(scrape) == {"41": {"n1", "n2"}, "42[1]": {"n3"}}
    described = {"user": "user1", "account": "physics", "partition": "workq", "job_name": "heat"}
    assert len(scrape.samples("host_job_info", **described)) == 2
    assert scrape.sample("host_job_info", host="n3").labels["job_name"] == "a  9 n9"

    # Schedulers print these unescaped, which spoils the whole document.
    jobs = qstat_jobs(exec_host)
    odd_job = {"job_state": "R", "exec_host": "n5/0", "Job_Name": "ODD", "Variable_List": {"V": "ODD"}}
    sample = output_of({"40.head.example": odd_job} | jobs).encode()
    for odd in rb"ab\,c", b'a"b', b"a\\", b"a&b<c", b"\xff\x01\n":
        (tmp_path / "sample").write_bytes(sample.replace(b"ODD", odd))
        assert hosts_by_job(scrape_listed()) == {"40": {"n5"}, "41": {"n1", "n2"}, "42[1]": {"n3"}}, odd

    (tmp_path / "sample").write_text("Job id  Name  User\n")
    assert run_recipe() != 0


def test_the_rules_in_a_real_prometheus(tree, fabric, tmp_path):
    (tmp_path / "jobs").write_text("1 NODE000[3-4].example user=user1\n2 node0004\n3 node0008\n")
    third, fourth = tree.hosts[2].port(), tree.hosts[3].port()
    loads = {third: Load(0.2), fourth: Load(0.1), tree.peers[third]: Load(0.6, stall=0.1)}
    flags = FAST_SWEEPS, f"--collector.jobs.file={tmp_path / 'jobs'}", FAST_JOBS
    rules = [path for path in hastened_rules(tmp_path, factor=60) if path.name == "job-rules.yml"]

    with watch(fabric, *flags) as exporter:
        exporter.scrape_after("jobs")
        with scrape_with_prometheus([exporter.port], tmp_path, rule_files=rules) as prometheus:
            prometheus.wait_for("job_id:infiniband_transmit_bytes:rate2m")
            TrafficPlayer(fabric.simulator, tree).play(loads, 1)
            exporter.scrape_after("perf")
            # First a scrape, then the last of the rules.
            for series in "infiniband_jobs_running", "job_id:infiniband_job_info:max":
                prometheus.wait_for(f"timestamp({series}) > {prometheus.query('vector(time())')[0].value}")
            # A scrape that times out empties the rules until the next, so want the first and the last.
            recorded = prometheus.wait_for(
                '{__name__=~"job_id:.*"}'
                " and on () job_id:infiniband_transmit_bytes:rate2m and on () job_id:infiniband_job_info:max"
            )

    def by_job(name):
        return {s.labels["job_id"]: s.value for s in recorded if s.labels["__name__"].endswith(name)}

    sent, received = by_job("transmit_bytes:rate2m"), by_job("receive_bytes:rate2m")
    assert sent["1"] / sent["2"] == pytest.approx(3, rel=0.25)
    assert sent["3"] < sent["2"] / 1000
    assert max(received["2"], received["3"]) < received["1"] / 1000
    stall = by_job("receive_stall_ratio:max")
    assert stall["1"] > 0 == stall["2"] == stall["3"]
    assert by_job("shared_hosts:count") == {"1": 1, "2": 1, "3": 0}
    assert by_job("measured_hosts:count") == {"1": 2, "2": 1, "3": 1}
