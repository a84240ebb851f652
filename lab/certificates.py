"""Throwaway certificates, made with the openssl program."""

import ssl
import subprocess
from pathlib import Path
from typing import NamedTuple

from lab.process import installed_program

LOOPBACK_NAMES = "IP:127.0.0.1,IP:::1"


class Identity(NamedTuple):
    certificate: Path
    key: Path


def issue(directory: Path, name: str, issuer: Identity | None = None, names: str = "") -> Identity:
    """Without subject alternative `names` it is an authority, and without an issuer self-signed."""
    made = Identity(directory / f"{name}.crt", directory / f"{name}.key")
    command: list[str | Path] = [installed_program("openssl"), "req", "-x509", "-noenc", "-days", "2"]
    command += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-subj", f"/CN={name}"]
    command += ["-out", made.certificate, "-keyout", made.key]
    if issuer:
        command += ["-CA", issuer.certificate, "-CAkey", issuer.key]
    if names:
        command += ["-addext", f"subjectAltName={names}", "-addext", "basicConstraints=CA:FALSE"]
    subprocess.run(command, check=True, capture_output=True)
    return made


def client_context(authority: Identity, identity: Identity | None = None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(authority.certificate)
    if identity:
        context.load_cert_chain(identity.certificate, identity.key)
    return context
