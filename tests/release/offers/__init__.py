"""Each module observes one kind of thing that this tree offers, as a set of one-line facts.

A module has `observe()`, which returns all of its facts. Where facts can be tried one at a time, it also
has `holds(fact)`: the tests then try only the recorded facts, and never run what a later change has added.
"""

from offers import (
    dashboards,
    exit_codes,
    fake_metrics,
    flags,
    json_fields,
    lab_names,
    metrics,
    routes,
    rules,
    run_commands,
)

KINDS = {
    "dashboards": dashboards,
    "exit-codes": exit_codes,
    "flags": flags,
    "json-fields": json_fields,
    "lab-names": lab_names,
    "metrics": metrics,
    "metrics-on-fake-devices": fake_metrics,
    "routes": routes,
    "rules": rules,
    "run-commands": run_commands,
}


def lost(kind, recorded):
    """Returns the recorded facts that are no longer true."""
    module = KINDS[kind]
    if hasattr(module, "holds"):
        return {fact for fact in recorded if not module.holds(fact)}
    return recorded - module.observe()
