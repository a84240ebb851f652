"""HTTP requests, with the status and the media type of their answers."""

from lab import web
from offers.scene import JOB_ID, busy_exporter

_GUID = "0x0000000000000001"
_QUERIES = {
    "/": "",
    "/-/healthy": "",
    "/-/ready": "",
    "/metrics": "collect[]=perf exclude[]=perf shard=0/2",
    "/api/v1/ports": f"""
        host=node0001 guid={_GUID} name=leaf port=1 job={JOB_ID} limit=1 with_peers=true with_totals=true
        kind=switch kind=adapter kind=router kind=aggregation tier=leaf tier=spine tier=core
        sort=guid sort=name sort=hot sort=stall sort=utilisation sort=transmit sort=receive sort=errors
        scope=fabric scope=local""",
    "/api/v1/congestion": f"guid={_GUID} port=1 limit=1 victim_limit=1",
    "/api/v1/topology": "switches_only=true nodes_only=true",
    "/api/v1/search": "text=node text=node&limit=1",
    "/api/v1/check": """
        skip=congestion skip=links skip=errors skip=counters skip=qos skip=subnet_manager
        limit=1 scope=fabric scope=local""",
}
# /metrics ignores a parameter that it does not know, so only a refusal shows that it still reads one.
_REFUSED = """
    /metrics?collect[]=absent /metrics?collect[]=perf&exclude[]=sm /metrics?shard=2/2
    /api/v1/ports?absent=1 /api/v1/absent /absent""".split()


def observe():
    requests = [
        ("HEAD", "/metrics"),
        ("POST", "/metrics"),
        *(("GET", path) for path in [*_QUERIES, *_REFUSED]),
    ]
    requests += [
        ("GET", f"{path}?{query}") for path, queries in _QUERIES.items() for query in queries.split()
    ]
    facts = set()
    with busy_exporter() as scene:
        for method, target in requests:
            response = web.request(scene.exporter.port, target, method=method)
            facts.add(f"{method} {target} -> {response.status} {response.headers.get_content_type()}")
    return facts
