"""takt stress: its plants, its figures and its checks."""

import json
import resource
import signal
import subprocess

import pytest
import yaml


def stress(takt, *arguments):
    return json.loads(takt("stress", "--json", "-", *arguments).stdout)["sizes"]


@pytest.mark.parametrize("shape", ["cell", "line", "shop"])
@pytest.mark.parametrize("processes", [3, "each"])
def test_each_shape_passes_its_checks_as_a_cluster(takt, shape, processes):
    (size,) = stress(
        takt, "--shape", shape, "--machines", 11, "--parts", 600, "--processes", processes
    )
    assert size["checks"] == {
        "nothing_lost": True,
        "same_as_one_process": True,
        "agrees_with_erlang": True if shape == "cell" else None,
    }
    # A source and a determiner; a source and 10 queues; 3 sources and a determiner.
    actors = 11 + {"cell": 2, "line": 11, "shop": 4}[shape]
    assert size["processes"] == 1 + (actors if processes == "each" else processes)
    assert size["parts"] == pytest.approx(600, rel=0.25)
    assert size["messages_per_part"] > 0
    assert 0 < size["private_bytes"]["worker_mean"] <= size["private_bytes"]["worker_max"]
    held = [holder["seconds"] for holder in size["held_clock"]]
    assert held == sorted(held, reverse=True)
    assert 1 <= len(held) <= 3


def test_the_cell_is_held_to_erlangs_formula(takt):
    (size,) = stress(takt, "--machines", 2, "--processes", 1, "--parts", 100)
    expected = 2 * 0.9 / (1 - 0.9**2)
    assert size["erlang"]["expected"] == pytest.approx(expected)
    assert abs(size["erlang"]["content"] - expected) < size["erlang"]["tolerance"] < 0.1 * expected
    assert size["checks"]["same_as_one_process"] is None
    assert size["private_bytes"]["worker_mean"] is None


@pytest.mark.parametrize("shape", ["cell", "line", "shop"])
@pytest.mark.parametrize("machines", [1, 2, 37])
def test_the_printed_model_is_the_one_that_ran(takt, run, shape, machines):
    plant = ["--shape", shape, "--machines", machines, "--parts", 3000, "--seed", 7]
    model = takt("stress", *plant, "--model").stdout
    assert yaml.safe_load(model)["run"]["seed"] == 7
    actors = run(model, trace=False).json["actors"].values()
    mills = [actor for actor in actors if actor["type"] == "machine"]
    assert len(mills) == machines
    if shape != "cell" or machines == 1:
        (size,) = stress(takt, *plant, "--processes", 1)
        assert size["parts"] == sum(mill["left"] for mill in mills)


def test_the_shop_loads_all_its_machines_alike(takt, run):
    model = takt("stress", "--shape", "shop", "--machines", 29, "--parts", 200000, "--model").stdout
    actors = run(model, trace=False).json["actors"].values()
    busy = [actor["share"]["busy"] for actor in actors if actor["type"] == "machine"]
    assert busy == pytest.approx([0.8] * 29, abs=0.04)


def test_several_sizes_give_a_curve(takt):
    text = takt("stress", "--shape", "line", "--machines", "2,4,8", "--parts", 200).stdout
    assert "A line of 4 machines in 9 processes" in text
    assert text.count("no part lost") == 3
    assert "FAILED" not in text
    curve = text.splitlines()[-3:]
    assert [line.split()[0] for line in curve] == ["2", "4", "8"]
    assert max(line.count("#") for line in curve) == 20


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--machines", "0"], "--machines needs"),
        (["--machines", "10,,20"], "--machines needs"),
        (["--machines", "1,000"], "--machines needs"),
        (["--machines", "2000000000"], "--machines needs"),
        (["--machines", "2,200001", "--shape", "line"], "at most 200000"),
        (["--shape", "ring"], "cell, line or shop"),
        (["--machines", "2,3", "--model"], "one size"),
        (["--model", "--json", "out.json"], "--json"),
    ],
)
def test_mistakes_are_named(takt, arguments, words):
    assert words in takt("stress", *arguments, status=2).stderr


def test_too_many_processes_are_refused_with_advice(takt):
    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (200, 200))

    done = takt("stress", "--machines", 1000, status=None, preexec_fn=few_descriptors)
    assert done.returncode in (1, 2)
    assert "--processes" in done.stderr


def test_an_interruption_keeps_the_sizes_that_are_done(binary, tmp_path):
    sizes = ",".join(["3"] * 60)
    (tmp_path / "out.json").write_text("earlier")
    command = [binary, "stress", "--shape", "line", "--machines", sizes, "--json", "out.json"]
    with subprocess.Popen(
        [*command, "--parts", "2000"], cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as process:
        assert process.stdout.readline().startswith("A line of 3 machines")
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
    assert process.returncode != 0
    assert (tmp_path / "out.json").read_text() == "earlier"
    assert 1 <= len(json.loads((tmp_path / "out.partial.json").read_text())["sizes"]) < 60
