"""The addresses that hosted services print."""

import os
from pathlib import Path

import pytest
from sqlalchemy import make_url, text

from advisor_core.db import database
from advisor_core.errors import AdvisorError

SHOWN = text("SELECT current_setting('application_name'), current_setting('statement_timeout')")


@pytest.mark.usefixtures("on_postgres")
@pytest.mark.parametrize(
    ("query", "settings"),
    [
        ("sslmode=prefer&channel_binding=require", ("", "0")),
        ("ssl=false&pgbouncer=true&connection_limit=1&schema=public&supa=base-pooler.x", ("", "0")),
        ("connect_timeout=15&keepalives=1&gssencmode=disable&target_session_attrs=read-write", ("", "0")),
        ("application_name=advisor&options=-c%20statement_timeout%3D90s", ("advisor", "90s")),
    ],
)
async def test_libpqs_and_other_clients_parameters_connect(query, settings, monkeypatch):
    address = os.environ["ADVISOR_DATABASE_URL"].replace("postgresql://advisor@", "postgres://advisor:p%40s%2Fs@")
    monkeypatch.setenv("ADVISOR_DATABASE_URL", f"{address}?{query}")
    async with database.transaction() as connection:
        assert tuple((await connection.execute(SHOWN)).one()) == settings


@pytest.mark.usefixtures("on_postgres")
@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("sslmode=require", "rejected SSL"),
        ("ssl=true", "rejected SSL"),
        ("sslmode=verify-full", "rejected SSL"),
        ("sslrootcert=system", "rejected SSL"),
        ("sslmode=sometimes", "sslmode"),
        ("connect_timeout=soon", "connect_timeout"),
        ("sslmod=require", '"sslmod"'),
    ],
)
async def test_a_parameter_that_cannot_be_honoured_is_named(query, cause, monkeypatch):
    monkeypatch.setenv("ADVISOR_DATABASE_URL", f"{os.environ['ADVISOR_DATABASE_URL']}?{query}")
    with pytest.raises(AdvisorError, match=cause) as refusal:
        await database.engine()
    assert "ADVISOR_DATABASE_URL" in str(refusal.value)


def sent_for(address):
    return make_url(database.connect_arguments(database.parse_postgres(address))["dsn"]).query


def test_over_a_network_the_servers_certificate_stands_in_for_channel_binding(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    sent = sent_for("postgresql://u:p@db.example/name?sslmode=require&channel_binding=require")
    assert (sent["sslmode"], "BEGIN CERTIFICATE" in Path(sent["sslrootcert"]).read_text()) == ("verify-full", True)
    own = "sslmode=verify-ca&sslrootcert=ca.pem"
    assert sent_for(f"postgresql://db.example/?{own}&channel_binding=require") == sent_for(f"postgresql://h/?{own}")


def test_cloud_sqls_socket_is_passed_on():
    assert sent_for("postgresql://u:p@/name?host=/cloudsql/p:r:i") == {"host": "/cloudsql/p:r:i"}
