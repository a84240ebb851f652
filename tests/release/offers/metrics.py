"""The names, types and labels of the metrics that the binary serves on ibsim, in both compat modes."""

from test_metrics_reference import served

from offers.scene import busy_exporter

# These come only some sweeps after the congestion begins.
_STAGED = "congestion_victim", "congestion_root_held_job", "job_held_by_root_seconds_total"


def facts_of(text):
    """Each label is a fact of its own, so that a metric may gain labels."""
    facts = set()
    for name, (kind, labels) in served(text).items():
        facts |= {f"{name} {kind}", *(f"{name}{{{label}}}" for label in labels)}
    return facts


def observe():
    with busy_exporter("--compat=node_exporter", "--compat=treydock") as scene:
        with scene.slow_receiver():
            scrape = scene.exporter.scrape_when(lambda now: all(map(now.samples, _STAGED)), "a held job")
    return facts_of(scrape.text)
