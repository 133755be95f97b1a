"""The JSON Schema, and the tables of keys in the model reference."""

import json
import re
import subprocess
import sys

import jsonschema
import pytest
import yaml


@pytest.fixture
def validator(takt):
    schema = json.loads(takt("schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def load(text):
    """As an editor sees it: dates are text, and so is every key."""
    return json.loads(json.dumps(yaml.safe_load(text), default=str))


def test_every_model_that_ships_is_valid(validator, takt, root):
    texts = [path.read_text() for path in (root / "configs").rglob("*.yaml")]
    for page in ("model.md", "orders.md", "cell.md"):
        texts += re.findall(r"```yaml\n(.*?)```", (root / "docs" / page).read_text(), re.S)
    models = [load(text) for text in [*texts, takt("init", "-").stdout] if "actors:" in text]
    assert len(models) > 5
    for model in models:
        validator.validate(model)


@pytest.mark.parametrize(
    "actor",
    [
        "{type: mashine}",
        "{process_time: 5}",
        "{type: machine, proces_time: 5}",
        "{type: machine, process_time: -5}",
        "{type: machine, process_time: {uniform: [1]}}",
        "{type: machine, process_time: {by: family}}",
        "{type: machine, failures: {between: 5}}",
        "{type: machine, count: 0}",
        "{type: determiner, machines: m, rule: [quickest]}",
        "{type: sink, to: m}",
    ],
)
def test_the_schema_finds_a_mistake(validator, actor):
    assert validator.is_valid(load("actors: {m: {type: machine, process_time: 5}}"))
    assert not validator.is_valid(load(f"actors: {{m: {actor}}}"))


def test_the_reference_lists_every_type_and_key(root, binary, write):
    page = (root / "docs" / "model.md").read_text()
    copy = write("model.md", page.encode())
    subprocess.run([sys.executable, root / "scripts" / "key_tables.py", binary, copy], check=True)

    def names(text):
        return re.findall(r"^(?:### |\| )`(\S+)`", text, re.M)

    assert names(page) == names(copy.read_text()), "run scripts/key_tables.py"
    assert "failures.between" in names(page)
