import json

import pytest
import yaml

from farshore.client.manifests import LARGEST_FILE, read_manifests
from farshore.core.errors import FarshoreError

CLEAN = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  town: Zürich\n"
MANIFEST = yaml.safe_load(CLEAN)
ALIASES = "".join(f"k{n}: &k{n} [{f'*k{n - 1}, ' * 9}]\n" for n in range(1, 12))


def read(tmp_path, content):
    path = tmp_path / "m.yaml"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [document.manifest for document in read_manifests([str(path)])]


SAVED = {
    "with a byte-order mark": CLEAN.encode("utf-8-sig"),
    "with CRLF": CLEAN.replace("\n", "\r\n"),
    "as UTF-16": CLEAN.encode("utf-16"),
    "as UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "among empty documents": f"---\n# nothing\n---\n{CLEAN}---\n",
    "as JSON with tabs": json.dumps(MANIFEST, indent="\t"),
    "in a List": json.dumps({"apiVersion": "v1", "kind": "List", "items": [MANIFEST]}),
    "in flow style": yaml.safe_dump(MANIFEST, default_flow_style=True),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED.keys())
def test_a_manifest_reads_the_same_however_it_was_saved(tmp_path, content):
    assert read(tmp_path, content) == [MANIFEST]


def test_dates_times_and_keys_stay_text(tmp_path):
    (manifest,) = read(tmp_path, CLEAN + "  on: 2030-01-02\n  8080: 12:30\n")
    assert manifest["data"] == {"town": "Zürich", "on": "2030-01-02", "8080": "12:30"}


def test_a_number_with_an_exponent_is_a_number_among_settings_and_text_in_env(tmp_path):
    spec = "spec: {env: {LR: 1e-3}, hyperparams: {all: [1e-5, 3E4, -1.5e3, '1e-5', 1e]}}\n"
    (manifest,) = read(tmp_path, CLEAN + spec)
    numbers = {"all": [1e-5, 3e4, -1500, "1e-5", "1e"]}
    assert manifest["spec"] == {"env": {"LR": "1e-3"}, "hyperparams": numbers}


BROKEN = {
    "m.yaml holds no manifest": "# only a comment",
    "m.yaml:7: not valid YAML": CLEAN + '  password: "SECRET',
    "m.yaml:7: not valid YAML: the key town is given twice": CLEAN + "  town: Bern\n",
    "m.yaml:4: not valid YAML: a tab or": CLEAN.replace("  name", "\tname"),
    "m.yaml:1: not valid YAML: a tab or a no-break space": CLEAN.replace(": ", ":\xa0", 1),
    "the key kind is given twice": '{"kind": "A", "kind": "B"}',
    "m.yaml:6: the text is not UTF-8": CLEAN.encode("cp1252"),
    "m.yaml:8: kind is missing": CLEAN + "---\napiVersion: v1\n",
    "metadata.name must be text": CLEAN.replace("name: a", "name: 7"),
    "expected a Kubernetes object": "just words",
    "aliases expand to too much": CLEAN + "k0: &k0 x\n" + ALIASES,
    "nested too deeply": "a: " + "[" * 5000,
    "larger than 16 MiB": " " * (LARGEST_FILE + 1),
}


@pytest.mark.parametrize(("cause", "content"), BROKEN.items(), ids=BROKEN.keys())
def test_a_broken_manifest_names_the_place_and_the_cause(tmp_path, cause, content):
    with pytest.raises(FarshoreError) as raised:
        read(tmp_path, content)
    assert cause in str(raised.value)
    assert "SECRET" not in str(raised.value)


def test_a_broken_json_file_is_judged_as_json(tmp_path):
    (tmp_path / "m.json").write_text('{\n  // A note.\n  "kind": "A"\n}')
    with pytest.raises(FarshoreError, match=r"m\.json:2: not valid JSON"):
        read_manifests([str(tmp_path)])


def test_a_folder_gives_its_manifests_in_order(tmp_path):
    for name in ("b.yml", "a.json", "._a.yaml", "notes.txt"):
        (tmp_path / name).write_text(json.dumps(MANIFEST | {"metadata": {"name": name}}))
    names = [each.manifest["metadata"]["name"] for each in read_manifests([str(tmp_path)])]
    assert names == ["a.json", "b.yml"]
