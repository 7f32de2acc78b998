import io
import os
import stat
import zipfile

import pytest

from farshore.apps.bundle import BadBundle, Bundle, signed
from farshore.apps.packing import pack
from farshore.apps.signing import own_public_key, private_key
from farshore.core.content import digest_of
from farshore.core.errors import FarshoreError
from farshore.formats.settings import parse_settings

TRAINER = "def train(weights, config): ...\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))

    def write(files, name="app"):
        for path, text in files.items():
            (file := tmp_path / name / path).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return write


def test_only_code_is_taken_and_the_same_files_give_the_same_bytes(folder, tmp_path):
    taken = {"main.py": TRAINER, "data/loader.py": "", "sub/keep.json": "{}", "pyproject.toml": ""}
    left = [".env", ".hid/a.py", "a.npz", "data/rows.json", "out/a.py", "sub/a.json", "old.py"]
    ignoring = {".gitignore": "\ufeffout/\r\n*.json\r\n", "sub/.gitignore": "!keep.json"}
    others = {"job.yaml": "kind: FederatedJob", "env/pyvenv.cfg": "", "env/a.py": ""}
    folder({".git/HEAD": "", ".gitignore": "old.py"}, ".")
    packed = pack(folder(taken | dict.fromkeys(left, "") | ignoring | others))
    assert (packed.files.keys(), packed.description.trainer) == (taken.keys(), "main:train")
    copy = folder(dict(reversed(taken.items())), "copy")
    os.utime(copy / "main.py", (0, 0))
    assert pack(copy).content == packed.content
    assert stat.S_IMODE((tmp_path / "state/farshore/signing-key").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.py": ""}, "no top-level .py file defines train"),
        ({"a.py": TRAINER, "b.py": TRAINER}, "a.py, b.py each define train"),
        ({"a.py": "def train(:"}, "a.py is not valid Python"),
        ({"a.py": TRAINER, "big.json": " " * 11 * 2**20}, "the largest is big.json"),
        ({"a.py": TRAINER, "pyproject.toml": "[project"}, "not valid TOML"),
        ({"a.py": TRAINER, "pyproject.toml": "project.dependencies=['-e .']"}, "dependencies"),
        ({"pyproject.toml": "tool.farshore.trainer='a.b:c'"}, "a/b.py, which is missing"),
        ({"pyproject.toml": "[tool.flwr.app]"}, "components.serverapp"),
    ],
)
def test_what_could_not_run_is_refused(folder, files, cause):
    with pytest.raises(FarshoreError, match=cause):
        pack(folder(files))


def test_a_link_to_a_file_outside_is_not_packed(folder, tmp_path):
    app = folder({"a.py": TRAINER})
    (app / "b.json").symlink_to(folder({"secret.json": ""}, "else") / "secret.json")
    with pytest.raises(FarshoreError, match=r"b\.json is a link that leads outside"):
        pack(app)


def test_only_a_signed_unaltered_and_trusted_bundle_is_read(folder):
    content = pack(folder({"a.py": TRAINER})).content
    key, digest = own_public_key(), digest_of(content)
    assert Bundle.read(content, [key]) == Bundle.read(content, [digest])
    archive = content.partition(b"\n")[2]
    for bad, trusted, cause in [
        (content, [], f"--trust={key}; or for this one alone, with --trust={digest}"),
        (signed(archive, bytes(32)), [key, digest], "does not trust"),
        (content.replace(b"config", b"CONFIG"), [key], "altered"),
        (archive, [key, digest_of(archive)], "not a signed bundle"),
    ]:
        with pytest.raises(BadBundle, match=cause):
            Bundle.read(bad, trusted)


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        ("../a.py", stat.S_IFREG),
        ("/a.py", stat.S_IFREG),
        ("a/../../b", stat.S_IFREG),
        ("a", stat.S_IFLNK),
    ],
)
def test_even_a_trusted_bundle_cannot_write_outside_its_folder(folder, name, mode):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        (entry := zipfile.ZipInfo(name)).external_attr = mode << 16
        archive.writestr(entry, "/")
    with pytest.raises(BadBundle, match=r"leads outside|a link"):
        Bundle.read(signed(buffer.getvalue(), private_key()), [own_public_key()])


def test_settings_are_read_as_flower_reads_them():
    found = parse_settings(["a=1 b.c='x y' d=1e-3", 'e="q \\" r" a=true'])
    assert found == {"a": True, "b.c": "x y", "d": 0.001, "e": 'q " r'}
    with pytest.raises(FarshoreError, match="with text in quotes"):
        parse_settings(["a=text"])


def test_a_path_that_does_not_exist_is_named_as_missing(tmp_path):
    with pytest.raises(FarshoreError, match=r"cannot read .*absent: No such file"):
        pack(tmp_path / "absent")
