import pytest
import yaml

from farshore.kube.config import find_config, read_kubeconfig
from farshore.kube.errors import ConfigError

CLUSTER = {"name": "c", "cluster": {"server": "https://127.0.0.1:1"}}
CONTEXT = {"name": "x", "context": {"cluster": "c", "user": "u", "namespace": "team"}}


def write(path, **sections):
    path.parent.mkdir(exist_ok=True)
    path.write_text(yaml.safe_dump({key.replace("_", "-"): v for key, v in sections.items()}))
    return path


def with_user(tmp_path, user):
    users = [{"name": "u", "user": user}]
    sections = {"clusters": [CLUSTER], "contexts": [CONTEXT], "current_context": "x"}
    return write(tmp_path / "config", users=users, **sections)


def test_files_merge_with_the_first_winning_and_paths_relative_to_their_file(tmp_path, monkeypatch):
    first = write(tmp_path / "a/config", clusters=[CLUSTER], users=None, current_context="x")
    second = write(
        tmp_path / "b/config",
        clusters=[{"name": "c", "cluster": {"server": "https://127.0.0.1:2"}}],
        users=[{"name": "u", "user": {"tokenFile": "token"}}],
        contexts=[CONTEXT],
        current_context="other",
    )
    monkeypatch.setenv("KUBECONFIG", f"{first}:{tmp_path}/absent::{second}")

    rest_config = find_config()
    assert rest_config.server.server == "https://127.0.0.1:1"
    assert rest_config.user.token_file == str(tmp_path / "b/token")
    assert rest_config.namespace == "team"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_kubeconfig_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = with_user(tmp_path, {"token": "t"})
    expected = read_kubeconfig([path])
    path.write_text(path.read_text(), encoding, newline="\r\n")
    assert read_kubeconfig([path]) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "current-context is not set"),
        ("current-context: x", "no context named 'x'"),
        ("- a list", "Expected `object`"),
        ('users:\n- user: {token: "SECRET', r"not valid YAML \(line 2\)"),
    ],
)
def test_a_broken_kubeconfig_names_the_cause_and_no_secret(tmp_path, content, cause):
    (tmp_path / "config").write_text(content)
    with pytest.raises(ConfigError, match=cause) as raised:
        read_kubeconfig([tmp_path / "config"])
    assert "SECRET" not in str(raised.value)


def test_a_way_of_logging_in_that_kubernetes_has_dropped_is_named(tmp_path):
    with pytest.raises(ConfigError, match="auth-provider"):
        read_kubeconfig([with_user(tmp_path, {"auth-provider": {"name": "gcp"}})])


def test_access_does_not_print_its_secrets(tmp_path):
    assert "SECRET" not in repr(read_kubeconfig([with_user(tmp_path, {"token": "SECRET"})]))
