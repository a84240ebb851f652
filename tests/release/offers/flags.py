"""Command lines that the binary's parser accepts: each command with each flag, and each choice of a flag."""

import re
import shutil
import tempfile
from pathlib import Path

from support import REPOSITORY, run_ibscope

# The parser names the first argument that it refuses. So if it names this one, which comes last, it has
# accepted the others, and still nothing has run. The prefix is one that top and check pass on to the
# exporter's parser.
_UNKNOWN_FLAG = "--fabric.no-such-flag"

_CAPTURE = REPOSITORY / "tests/fixtures/capture-v1.ibcap"
# These commands ask for the arguments here before they look at the exporter's flags.
_NEEDED = {"capture": ["--output=x"], "path": ["a", "b"]}

# These tables go by the placeholder in --help, or by the flag where that is not enough.
_EXAMPLES = {
    "--collector.bursts.budget": "1000",
    "--collector.perf.reset-budget": "1000",
    "--expect-rate": "400",
    "--from": _CAPTURE.name,
    "--metrics.profile": "full lean",
    "--threshold": "all=1",
    "--threshold-file": "thresholds",
    "--topology.walker": "auto libibnetdisc builtin",
    "ADDRESS": "127.0.0.1:0",
    "DURATION": "5s",
    "GUID": "0x0000000000000001",
    "N": "4",
    "NUMBER": "0.5",
    "P_KEY": "0x7fff",
    "TIME": "8h",
    "URL": "http://127.0.0.1:1",
}
_CHOICES = {
    "CHECK": "congestion links errors counters qos subnet_manager",
    "EXPORTER": "node_exporter treydock",
    "GROUP,...": "bytes packets unicast-multicast wait errors symbol_error bytes,packets",
    "LEVEL": "debug info warn error",
    "ORDER": "hot stall utilisation transmit receive errors name guid",
}


def _run(*arguments):
    with tempfile.TemporaryDirectory() as directory:
        shutil.copy(_CAPTURE, directory)
        Path(directory, "thresholds").write_text("SymbolErrorCounter=10\n")
        return run_ibscope(directory, *arguments)


def holds(fact):
    arguments = fact.split()[1:]
    # With --help, top and check ignore the flags that they do not know.
    if arguments[-1] in ("--help", "-h"):
        result = _run(*arguments)
        return result.returncode == 0 and " ".join(["ibscope", *arguments[:-1]]) in result.stdout
    needed = [each for each in _NEEDED.get(arguments[0], []) if each not in arguments]
    result = _run(arguments[0], *needed, *arguments[1:], _UNKNOWN_FLAG)
    return result.returncode > 0 and _UNKNOWN_FLAG in result.stdout + result.stderr


def _flags_in(help_text):
    for name, value in re.findall(r"(?m)^  (--[\w.-]+)(?:=(\S+))?(?:  +[A-Za-z]|$)", help_text):
        if value:
            values = _EXAMPLES.get(name) or _EXAMPLES.get(value) or _CHOICES.get(value, "x")
            yield from (f"{name}={each}" for each in values.split())
        else:
            yield name


def _exporter_flags(help_text):
    flags = set(_flags_in(help_text))
    templates = {flag for flag in flags if "NAME" in flag} | {"--no-collector.NAME"}
    for name, schedule in re.findall(r"(?m)^Collector (\w+) \[(.*)\]", help_text):
        # A collector that runs after another has no interval.
        usable = [flag for flag in templates if not (".interval" in flag and "after each run" in schedule)]
        flags |= {flag.replace("NAME", name) for flag in usable}
    return flags - templates


def observe():
    main_help = _run("--help").stdout
    exporter_flags = _exporter_flags(main_help)
    facts = {f"ibscope {flag}" for flag in exporter_flags | {"-h"}}
    for command in re.findall(r"(?m)^  ibscope ([a-z]+) ", main_help):
        own_help, _, passed_on = _run(command, "--help").stdout.partition("flags of the exporter apply")
        for flag in _flags_in(own_help):
            server = "--prometheus" if command == "job" else "--url"
            needs = [f"{server}={_EXAMPLES['URL']}"] if flag.startswith(("--tls.", "--auth.")) else []
            if flag.startswith(("--expect-", "--baseline", "--save-baseline")):
                needs += ["--local-only"]
            if flag.startswith("--auth."):
                needs += ["--auth.password-file=x" if "user" in flag else "--auth.user=x"]
            if flag.startswith("--tls.key-file"):
                needs += ["--tls.cert-file=x"]
            facts.add(" ".join(["ibscope", command, flag, *needs]))
        prefixes = tuple(re.findall(r"--[\w.-]+", passed_on.partition("\n")[2]))
        facts |= {f"ibscope {command} {flag}" for flag in exporter_flags if flag.startswith(prefixes)}
    return facts
