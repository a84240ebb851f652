"""TLS and basic auth: --web.config.file."""

import json
import re
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from types import SimpleNamespace

import pytest
from support import REPOSITORY, run_ibscope

from lab import web
from lab.certificates import LOOPBACK_NAMES, client_context, issue
from lab.exporter import serve
from lab.process import PATIENCE_SECONDS, Process, built_program, installed_program
from lab.prometheus import Prometheus

LOGIN = "alice:secret"
USERS = {"alice": "$2b$04$nXyKb7ZwW2liEmGeqYY2Z.xLeTB.Q5oEfXH9KQbbJkNcE9TWoplia"}
FLAGS = ["--local-only", "--path.sysfs=.", "--web.config.file=web.yml", "--web.max-connections=32"]


@pytest.fixture(scope="module")
def pki(tmp_path_factory):
    directory = tmp_path_factory.mktemp("pki")
    ca, other_ca = issue(directory, "ca"), issue(directory, "other-ca")
    intermediate = issue(directory, "intermediate", ca)
    server = issue(directory, "server", intermediate, LOOPBACK_NAMES)
    server.certificate.write_text(server.certificate.read_text() + intermediate.certificate.read_text())
    return SimpleNamespace(
        ca=ca,
        server=server,
        client=issue(directory, "client", ca, "DNS:prometheus.example,IP:10.0.0.1"),
        colleague=issue(directory, "colleague", ca, "URI:spiffe://example/grafana"),
        other_ca=other_ca,
        stranger=issue(directory, "stranger", other_ca, f"DNS:prometheus.example,{LOOPBACK_NAMES}"),
    )


def tls(identity, **more):
    files = {"cert_file": identity.certificate, "key_file": identity.key, "client_auth_type": "NoClientCert"}
    return {"tls_server_config": files | more}


def mutual(identity, ca, kind="RequireAndVerifyClientCert", **more):
    return tls(identity, client_ca_file=ca.certificate, client_auth_type=kind, **more)


def write_config(directory, config):
    (directory / "web.yml").write_text(json.dumps(config, default=str))


@contextmanager
def serving(directory, config, client=web.Client()):
    write_config(directory, config)
    with serve([*FLAGS, "--log.level=debug"], directory, ready=False, client=client) as exporter:
        yield exporter


def reconfigure(exporter, config):
    write_config(exporter.directory, config)
    return exporter.reload()


def status(exporter, path="/-/healthy", **changes):
    """None if the connection is refused."""
    try:
        return web.request(exporter.port, path, client=exporter.client._replace(**changes)).status
    except (ssl.SSLError, ConnectionError):
        return None


@pytest.fixture(scope="module")
def guarded(pki, tmp_path_factory):
    """With all that a careful site has, on IPv6."""
    config = mutual(pki.server, pki.ca) | {
        "basic_auth_users": USERS,
        "http_server_config": {"http2": False, "headers": {"Strict-Transport-Security": "max-age=60"}},
    }
    client = web.Client(client_context(pki.ca, pki.client), LOGIN, "::1")
    with serving(tmp_path_factory.mktemp("guarded"), config, client) as exporter:
        yield exporter


@pytest.fixture(scope="module")
def changing(pki, tmp_path_factory):
    """Each test gives it a configuration."""
    client = web.Client(client_context(pki.ca))
    with serving(tmp_path_factory.mktemp("changing"), tls(pki.server), client) as exporter:
        yield exporter


@pytest.mark.parametrize("path", ["/", "/metrics", "/-/healthy", "/-/ready", "/api/v1/ports", "/absent"])
def test_every_route_wants_the_password(guarded, path):
    for login in ("", "alice:wrong", "alice:", "bob:secret"):
        response = web.request(guarded.port, path, client=guarded.client._replace(login=login))
        assert response.status == 401
        assert response.headers["WWW-Authenticate"].startswith("Basic ")
        assert response.headers["Strict-Transport-Security"] == "max-age=60"
    assert status(guarded, path) == (404 if path == "/absent" else 200)
    assert "secret" not in guarded.log and USERS["alice"] not in guarded.log


def test_plain_http_gets_no_answer(guarded):
    assert status(guarded, tls=None) is None


def test_prometheus_scrapes_only_with_a_certificate_and_the_password(pki, guarded, tmp_path):
    def job(name, identity, password):
        files = {"ca_file": pki.ca.certificate, "cert_file": identity.certificate, "key_file": identity.key}
        return {
            "job_name": name,
            "scheme": "https",
            "tls_config": {key: str(path) for key, path in files.items()},
            "basic_auth": {"username": "alice", "password": password},
            "static_configs": [{"targets": [f"[::1]:{guarded.port}"]}],
        }

    jobs = [
        job("good", pki.client, "secret"),
        job("guess", pki.client, "x"),
        job("stranger", pki.stranger, "secret"),
    ]
    with Prometheus({"global": {"scrape_interval": "1s"}, "scrape_configs": jobs}, tmp_path, 0) as prometheus:
        prometheus.wait_until_ready()
        prometheus.wait_for("count(up) == 3 and count(infiniband_exporter_build_info{job='good'})")
        assert {up.labels["job"] for up in prometheus.query("up == 0")} - {"good"} == {"guess", "stranger"}


@pytest.mark.parametrize(
    "kind, let_in",
    [
        ("RequestClientCert", [True, True, True]),
        ("RequireAnyClientCert", [False, True, True]),
        ("VerifyClientCertIfGiven", [True, False, True]),
        ("RequireAndVerifyClientCert", [False, False, True]),
    ],
)
@pytest.mark.parametrize("version", ["TLS12", "TLS13"])
def test_client_auth_types(pki, changing, kind, let_in, version):
    assert reconfigure(changing, mutual(pki.server, pki.ca, kind, max_version=version))
    contexts = [client_context(pki.ca, identity) for identity in (None, pki.stranger, pki.client)]
    assert [status(changing, tls=context) == 200 for context in contexts] == let_in


def test_a_file_that_was_cut_short_does_not_stop_asking_for_client_certificates(pki, changing):
    assert reconfigure(changing, mutual(pki.server, pki.ca))
    cut_short = tls(pki.server)
    del cut_short["tls_server_config"]["client_auth_type"]
    assert not reconfigure(changing, cut_short)
    assert status(changing, tls=client_context(pki.ca, None)) is None


@pytest.mark.parametrize(
    "name, let_in",
    [("prometheus.example", "client"), ("10.0.0.1", "client"), ("spiffe://example/grafana", "colleague")],
)
def test_client_allowed_sans(pki, changing, name, let_in):
    assert reconfigure(changing, mutual(pki.server, pki.ca, client_allowed_sans=["example", name]))
    for who in ("client", "colleague", "stranger"):
        assert status(changing, tls=client_context(pki.ca, getattr(pki, who))) == (
            200 if who == let_in else None
        )


def test_versions_ciphers_and_curves(pki, changing):
    suites = ["TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256", "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256"]
    assert reconfigure(changing, tls(pki.server, max_version="TLS12", cipher_suites=suites))
    with closing(changing.client.connect(changing.port)) as connection:
        connection.connect()
        assert connection.sock.cipher()[:2] == ("ECDHE-ECDSA-CHACHA20-POLY1305", "TLSv1.2")

    old, narrow = client_context(pki.ca), client_context(pki.ca)
    old.maximum_version = ssl.TLSVersion.TLSv1_2
    narrow.set_ecdh_curve("prime256v1")
    assert [status(changing, tls=context) for context in (old, narrow)] == [200, 200]
    assert reconfigure(changing, tls(pki.server, min_version="TLS13"))
    assert [status(changing, tls=context) for context in (old, narrow)] == [None, 200]
    assert reconfigure(changing, tls(pki.server, curve_preferences=["CurveP384"]))
    assert [status(changing), status(changing, tls=narrow)] == [200, None]


def test_a_reload_changes_the_certificate_and_a_bad_one_changes_nothing(pki, changing):
    inline = {"cert": pki.stranger.certificate.read_text(), "key": pki.stranger.key.read_text()}
    assert reconfigure(changing, {"tls_server_config": inline})
    for bad, reason in [
        ({}, "turning TLS off takes a restart"),
        (tls(pki.server, key_file=pki.client.key), "is not the key of the first certificate"),
        (tls(pki.server, key_file=pki.ca.certificate), "holds no private key"),
        (tls(pki.server, cert_file=pki.ca.key), "holds no certificate"),
        (tls(pki.server, cert_file="absent.crt"), "absent.crt: cannot open"),
        ({"tls_server_config": inline | {"cert": inline["cert"][:200]}}, "certificate 1 is damaged"),
    ]:
        assert not reconfigure(changing, bad)
        assert reason in changing.log
        assert [status(changing), status(changing, tls=client_context(pki.other_ca))] == [None, 200]
    assert inline["key"].splitlines()[1] not in changing.log


@pytest.mark.parametrize("version", ["TLS12", "TLS13"])
def test_no_session_outlives_its_client_ca(pki, changing, version):
    context = client_context(pki.ca, pki.client)

    def ask(session):
        with socket.create_connection((web.LOOPBACK, changing.port), PATIENCE_SECONDS) as plain:
            with context.wrap_socket(plain, server_hostname=web.LOOPBACK, session=session) as secure:
                secure.sendall(b"GET /-/healthy HTTP/1.0\r\n\r\n")
                assert secure.recv(12) == b"HTTP/1.1 200"
                return secure.session

    assert reconfigure(changing, mutual(pki.server, pki.ca, max_version=version))
    session = ask(None)
    assert reconfigure(changing, mutual(pki.server, pki.other_ca, max_version=version))
    with pytest.raises((ssl.SSLError, ConnectionError)):
        ask(session)


def test_a_known_scraper_gets_through_a_flood_of_wrong_passwords(tmp_path):
    with serving(tmp_path, {"basic_auth_users": USERS}) as exporter, ThreadPoolExecutor(24) as pool:
        assert set(pool.map(lambda _: status(exporter, login=LOGIN), range(24))) == {200}
        logins = [LOGIN if number % 10 == 0 else f"alice:{number}" for number in range(200)]
        answers = list(pool.map(lambda login: status(exporter, login=login), logins))
    for login, answer in zip(logins, answers):
        assert answer in ((200,) if login == LOGIN else (401, 429))


def test_connections_that_never_shake_hands_make_room(pki, changing):
    assert reconfigure(changing, tls(pki.server))
    silent = [socket.create_connection((web.LOOPBACK, changing.port)) for _ in range(40)]
    assert changing.scrape().value("exporter_http_clients_dropped_total", reason="idle") >= 9
    for connection in silent:
        connection.close()


def test_the_commands_reach_a_guarded_exporter(pki, guarded, tmp_path):
    (tmp_path / "password").write_text("secret\r\n")
    trust = [f"--tls.ca-file={pki.ca.certificate}"]
    identity = [f"--tls.cert-file={pki.client.certificate}", f"--tls.key-file={pki.client.key}"]
    login = ["--auth.user=alice", "--auth.password-file=password"]
    for flags, said in [
        (trust + identity + login, "RDMA port"),
        (trust + identity, "--auth.user"),
        (trust + login, "--tls.cert-file"),
        (identity + login, "--tls.ca-file"),
    ]:
        result = run_ibscope(tmp_path, "check", f"--url={guarded.url}", *flags)
        assert said in result.stdout + result.stderr
    result = run_ibscope(
        tmp_path, "top", "--count=1", f"--url=[::1]:{guarded.port}", *trust, *identity, *login
    )
    assert result.returncode == 0, result.stderr


def test_the_manuals_example_passes_promtool_and_serves(pki, tmp_path):
    example = re.search(r"```yaml\n(.*?)```", (REPOSITORY / "docs/security.md").read_text(), re.S)[1]
    directory = tmp_path / "etc"
    directory.mkdir()
    (directory / "web.yml").write_text(example)
    for path in (*pki.server, pki.ca.certificate):
        (directory / path.name).symlink_to(path)
    subprocess.run([installed_program("promtool"), "check", "web-config", directory / "web.yml"], check=True)
    client = web.Client(client_context(pki.ca, pki.client), "prometheus:secret")
    with serve([*FLAGS, "--web.config.file=etc/web.yml"], tmp_path, ready=False, client=client) as exporter:
        assert status(exporter) == 200


def test_a_build_on_debians_library_refuses_tls_and_does_basic_auth(pki, tmp_path):
    command = [built_program("ibscope_system_civetweb"), f"--web.listen-address={web.LOOPBACK}:0", *FLAGS]
    write_config(tmp_path, tls(pki.server))
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    (line,) = result.stderr.splitlines()
    assert (
        result.returncode == 1 and "asks for TLS, which the CivetWeb library of this build cannot do" in line
    )

    write_config(tmp_path, {"basic_auth_users": USERS})
    with Process(command, tmp_path) as server:
        port = int(server.wait_for_log(r"listening on \S+:(\d+)\s")[1])
        answers = [web.request(port, "/metrics", client=web.Client(login=login)) for login in ("", LOGIN)]
    assert [answer.status for answer in answers] == [401, 200]
