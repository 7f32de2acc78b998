"""The parts of the programs in Flower's pods that need no Flower."""

import http.client
import ssl
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from farshore.domains.federation.effects.keys import generate_keys
from farshore.domains.federation.pod import orders
from farshore.domains.federation.pod.gateway import Gateway
from farshore.domains.federation.pod.journal import Journal
from farshore.domains.federation.pod.orders import NodeOrders
from farshore.domains.federation.pod.versions import Release

LOG = """\
\x1b[92mINFO \x1b[0m:      [ROUND 1/2]
INFO :      configure_train: Sampled 2 nodes (out of 2)
INFO :      aggregate_train: Received 1 results and 1 failures
INFO :      \t> Received error in reply from node 7: no data
INFO :      \t└──> Aggregated MetricRecord: {'loss': 0.5, 'odd': nan, 'all': [1, 2]}
INFO :      aggregate_evaluate: Received 2 results and 0 failures
INFO :      \t└──> Aggregated MetricRecord: {'acc': 9e-01}
INFO :      \t└──> MetricRecord: {'loss': 0.4}
INFO :      [ROUND 2/2]
INFO :      configure_train: Sampled 2 nodes (out of 2)
"""
OLD_LOG = """\
INFO :      [ROUND 1]
INFO :      configure_fit: strategy sampled 2 clients (out of 2)
INFO :      aggregate_fit: received 2 results and 0 failures
INFO :      \tHistory (loss, distributed):
INFO :      \t\tround 1: 0.25
"""


def journal_of(text, piece=1000):
    journal = Journal()
    for start in range(0, len(text), piece):
        journal.read(text[start : start + piece])
    return journal


@pytest.mark.parametrize("piece", [1, 7, 1000])
def test_rounds_are_read_however_the_log_is_cut(piece):
    journal = journal_of(LOG, piece)
    metrics = {"train": {"loss": 0.5}, "evaluate": {"acc": 0.9}, "server": {"loss": 0.4}}
    assert journal.finished_rounds(ended=False) == [
        {"round": 1, "results": 1, "failures": 1} | metrics
    ]
    assert (journal.current, journal.client_error, journal.nobody_trained) == (2, "no data", False)


def test_the_older_strategies_are_understood():
    expected = {"round": 1, "results": 2, "failures": 0, "evaluate": {"loss": 0.25}}
    assert journal_of(OLD_LOG).finished_rounds(ended=True) == [expected]


@pytest.mark.parametrize(
    ("log", "nobody"),
    [(LOG.replace("1 results and 1", "0 results and 2"), True), ("a strategy of its own\n", False)],
)
def test_nobody_trained_only_if_the_log_says_so(log, nobody):
    assert journal_of(log).nobody_trained == nobody


def test_a_strategy_that_waits_for_nodes_says_so_until_it_has_them():
    journal = journal_of("Waiting for nodes to connect: 1 connected (minimum required: 2).\n")
    assert journal.waiting == "The app's strategy needs 2 nodes, and has 1"
    journal.read("configure_train: Sampled 2 nodes (out of 2)\n")
    assert journal.waiting == ""


@pytest.mark.parametrize(
    ("version", "listens", "control"),
    [
        (
            "1.26.1",
            [
                "serverappio-api-address=127.0.0.1:9091",
                "control-api-address=127.0.0.1:9093",
                "fleet-api-address=0.0.0.0:9092",
            ],
            9093,
        ),
        ("1.37.0", ["host=127.0.0.1", "fleet-api-address=0.0.0.0:9092"], 9091),
        ("1.42.0", ["host=127.0.0.1"], 9091),
    ],
)
def test_a_superlink_opens_only_its_fleet_api(version, listens, control):
    release = Release(version)
    command = release.superlink()
    assert [each[2:] for each in command if ".0.0." in each] == listens
    assert "--enable-supernode-auth" in command and "--insecure" not in command
    assert release.control_port(9091) == control


def test_a_supernode_names_a_server_that_it_cannot_join():
    assert "1.26.1 and spec.server.image has 1.42.0" in Release("1.26.1").incompatibility(
        Release("1.42.0")
    )
    assert not Release("1.40.0").incompatibility(Release("1.42.0"))


def test_a_claims_value_stays_one_value():
    given = NodeOrders("hub:1", "1.42.0", {"data-path": 'a" b=1', "partition-id": 0})
    assert '--node-config=data-path="a\\u0022 b=1" partition-id=0' in Release("1.42.0").supernode(
        given
    )


class Echo(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.path.encode() + body)


@contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    with server:
        yield server.server_address[1]
        server.shutdown()


def test_the_gateway_passes_on_the_fleet_api_alone(tmp_path):
    for name, content in generate_keys([orders.LOOPBACK], 0).items():
        (tmp_path / name).write_bytes(content)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / orders.CERTIFICATE, tmp_path / orders.CERTIFICATE_KEY)
    superlink = HTTPServer((orders.LOOPBACK, 0), Echo)
    superlink.socket = tls.wrap_socket(superlink.socket, server_side=True)
    trust = ssl.create_default_context(cafile=tmp_path / orders.AUTHORITY)

    with (
        serving(superlink) as inner,
        serving(Gateway((orders.LOOPBACK, 0), inner, tmp_path)) as port,
    ):

        def post(path):
            with closing(http.client.HTTPSConnection(orders.LOOPBACK, port, context=trust)) as line:
                line.request("POST", path, b"!")
                reply = line.getresponse()
                return reply.read() if reply.status == 200 else reply.status

        assert post("/v1/fleet/pull-messages") == b"/v1/fleet/pull-messages!"
        others = "/v1/control/start-run", "/v1/fleet/../control/start-run", "/v1/runtime/get-run"
        assert list(map(post, others)) == [404] * 3
