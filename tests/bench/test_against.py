"""The comparison of two builds. Its arithmetic is tested on given numbers, and no speed is asserted."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import REPOSITORY

from lab.bench import against, comparison, reference
from lab.bench.against import Reading, Round
from lab.bench.bed import prepare
from lab.fat_tree import two_level
from lab.process import LabError, built_program


def sweeps(*pairs):
    return [Round(Reading(ours, 1, 1), Reading(theirs, 1, 1)) for ours, theirs in pairs]


def write_program(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def test_the_builds_take_turns_at_going_first_and_keep_their_sides():
    turns = iter(range(6))
    rounds = against.alternate(3, lambda: ("ours", next(turns)), lambda: ("reference", next(turns)))
    assert [each.ours for each in rounds] == [("ours", 0), ("ours", 3), ("ours", 4)]
    assert [each.reference for each in rounds] == [("reference", 1), ("reference", 2), ("reference", 5)]


def test_ratios_are_taken_within_a_round():
    assert comparison.ratios(sweeps((2, 1), (3, 6), (40, 10)), "sweep_seconds") == [2, 0.5, 4]


@pytest.mark.parametrize(
    "values, expected",
    [([7], (7, 7, 7, 7, 7)), ([3, 1], (1, 1.5, 2, 2.5, 3)), ([100, 2, 4, 1, 3], (1, 2, 3, 4, 100))],
)
def test_spread(values, expected):
    assert comparison.spread(values) == expected


def test_the_table_has_each_sides_median_and_the_median_of_the_ratios(capsys):
    comparison.print_comparison(
        [
            Round(Reading(0.2, 0.01, 30e6), Reading(0.1, 0.02, 40e6)),
            Round(Reading(0.3, 0.01, 30e6), Reading(0.6, 0.02, 40e6)),
            Round(Reading(4.0, 0.01, 30e6), Reading(1.0, 0.02, 40e6)),
        ]
    )
    assert [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()[2:5]] == [
        "sweep 300.0 ms 600.0 ms 2.000 1.25 to 3.00 0.50 to 4.00",
        "CPU, sweep and scrape 10.0 ms 20.0 ms 0.500 0.50 to 0.50 0.50 to 0.50",
        "peak memory 30.0 MB 40.0 MB 0.750 0.75 to 0.75 0.75 to 0.75",
    ]


@pytest.fixture(scope="module")
def bed():
    with prepare(two_level(hosts=8, leaves=2, spines=2), sweep_interval_seconds=0.2) as prepared:
        yield prepared


def test_each_side_runs_its_own_binary(bed, tmp_path):
    for side in "ours", "other":
        script = f'echo {side} >>"{tmp_path}/started"; exec "{built_program("ibscope")}" "$@"'
        write_program(tmp_path / side / "ibscope", script)
    environment = dict(os.environ)
    (measured,) = against.measure(bed, tmp_path / "ours", tmp_path / "other", round_count=1)
    assert (tmp_path / "started").read_text().split() == ["ours", "other"]
    assert all(value > 0 for reading in measured for value in reading)
    assert os.environ == environment


def test_a_build_that_reads_fewer_ports_is_refused(bed, tmp_path):
    real = built_program("ibscope")
    write_program(tmp_path / "ibscope", f'exec "{real}" --collector.perf.switches-only "$@"')
    with pytest.raises(LabError, match="had 16 of 24 ports"):
        against.measure(bed, tmp_path, Path(real).parent, round_count=1)


@pytest.fixture
def checkout(tmp_path):
    """A repository whose first commit builds a stand-in for ibscope, and whose second does not build."""
    git = "git", "-C", tmp_path, "-c", "user.name=Test", "-c", "user.email=test@example.org"
    subprocess.run([*git, "init", "--quiet"], check=True)
    for script in "mkdir $1 && echo first >build/ibscope && touch build/CMakeCache.txt", "exit 1":
        write_program(tmp_path / "run", f'echo >>"{tmp_path}/builds"; {script}')
        subprocess.run([*git, "add", "run"], check=True)
        subprocess.run([*git, "commit", "--quiet", "--no-gpg-sign", "--message=Change run"], check=True)
    return tmp_path


def test_a_revision_is_built_from_its_own_files_and_only_once(checkout):
    built = reference.build_revision("HEAD~", checkout)
    assert (built / "ibscope").read_text() == "first\n"
    assert reference.build_revision(built.name, checkout) == built
    assert (checkout / "builds").read_text() == "\n"


@pytest.mark.parametrize("revision, reason", [("HEAD", "could not build"), ("absent", "no revision")])
def test_a_bad_revision_is_explained_and_leaves_nothing(checkout, revision, reason):
    with pytest.raises(LabError, match=reason):
        reference.build_revision(revision, checkout)
    assert not (checkout / "build-against").exists()


def test_builds_that_were_made_differently_are_told_apart(tmp_path):
    for side, unity in ("one", "ON"), ("other", ""):
        (tmp_path / side).mkdir()
        settings = f"CMAKE_BUILD_TYPE:STRING=Release\nCMAKE_UNITY_BUILD:BOOL={unity}\nHOME:PATH={side}\n"
        (tmp_path / side / "CMakeCache.txt").write_text(settings)
    assert reference.differing_settings(tmp_path / "one", tmp_path / "other") == ["CMAKE_UNITY_BUILD"]
    assert reference.differing_settings(tmp_path / "one", tmp_path / "one") == []


@pytest.mark.parametrize(
    "arguments, reason",
    [
        ("against", "goes together"),
        ("small --revision=HEAD", "goes together"),
        ("against --revision=HEAD --build-dir=build", "not allowed with"),
        ("against fake --build-dir=build", "not fake"),
        ("against --build-dir=absent", "no ibscope in"),
    ],
)
def test_bad_arguments_are_explained(arguments, reason):
    command = [sys.executable, "-m", "lab", "bench", *arguments.split()]
    result = subprocess.run(command, cwd=REPOSITORY, capture_output=True, text=True)
    assert result.returncode > 0 and reason in result.stderr.splitlines()[-1]
