"""Writes dashboards/grafana/*.json. Run `python3 -m dashboards.generator` in the repository's root."""
