"""What an installation holds, and that it stands on its own. test_docs.py builds against it."""

import json
import re
import subprocess

import pytest
from running import portable


@pytest.fixture
def shell(installed, tmp_path):
    prefix, environment = installed

    def call(script):
        done = subprocess.run(
            ["bash", "-e", "-c", script],
            cwd=tmp_path,
            env=environment | {"prefix": str(prefix)},
            capture_output=True,
            text=True,
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return call


@pytest.fixture
def options(takt):
    """The options of each command, by its --help."""
    listed = takt("--help").stdout.split("Commands:")[1].split("Options:")[0]
    commands = [line.split()[0] for line in listed.strip().splitlines()]
    assert {"run", "check", "stress"} <= set(commands)
    pattern = re.compile(r"^  (?:-h, )?(--[\w-]+)", re.MULTILINE)
    return {command: pattern.findall(takt(command, "--help").stdout) for command in commands}


def test_the_installed_cell_runs_as_a_cluster(shell):
    results = json.loads(shell('takt run "$prefix/share/takt/configs/cell.yaml" --json -'))
    assert results["run"]["processes"] == 5
    assert results["parts"]["finished"] > 0


def test_every_installed_model_loads(shell, installed, root):
    models = list(installed[0].glob("share/takt/configs/**/*.yaml"))
    assert len(models) == len(list(root.glob("configs/**/*.yaml")))
    shell("\n".join(f"takt check '{model}'" for model in models))


def test_the_installed_peer_finds_its_module(shell):
    assert "usage" in shell('/usr/bin/python3 -B "$prefix/share/takt/python/peer.py" --help')


def test_a_custom_actor_builds_against_the_installed_header(shell, write, root):
    write("pass_on.c", (root / "tests/bench/actors/pass_on.c").read_bytes())
    feed = {"type": "source", "at": [1, 2, 3], "to": "mine"}
    mine = {"type": "custom", "library": "pass_on.so", "to": "end"}
    write("model.yaml", {"actors": {"feed": feed, "mine": mine, "end": {"type": "sink"}}})
    shell("cc -Wall -Werror -shared -fPIC $(pkg-config --cflags takt) -o pass_on.so pass_on.c")
    results = json.loads(shell("takt run model.yaml --processes each --json -"))
    assert results["actors"]["end"]["entered"] == 3


def test_the_library_exports_its_header_and_nothing_else(shell, installed):
    header = (installed[0] / "include/takt/takt.h").read_text()
    symbols = shell('nm -D --defined-only -j "$(pkg-config --variable=libdir takt)/libtakt.so"')
    assert set(symbols.split()) == set(re.findall(r"(takt_\w+)\(", header))


@pytest.mark.parametrize("setting", ["cluster.processes=each", "run.replications=4"])
def test_the_library_gives_the_json_of_the_command(shell, write, setting):
    program = """
        #include <stdio.h>
        #include <takt/takt.h>
        int main(int argc, char **argv)
        {
            TaktModel *model = takt_model_from_file(argv[1]);
            TaktResults *results;
            takt_model_set(model, argv[2], argv[3]);
            if (takt_model_run(model, &results) != TAKT_OK)
                return 1;
            fputs(takt_results_json(results), stdout);
            takt_results_free(results);
            takt_model_free(model);
        }
    """
    write("embed.c", program)
    shell("cc embed.c $(pkg-config --cflags --libs takt) -o embed")
    cell = '"$prefix/share/takt/configs/cell.yaml"'
    embedded = shell(f"./embed {cell} {setting.replace('=', ' ')}")
    command = shell(f"takt run {cell} --set {setting} --json -")
    assert portable(embedded) == portable(command)
    assert json.loads(embedded)["run"]["processes"] == json.loads(command)["run"]["processes"]


def test_the_manual_has_every_command_and_option(shell, options):
    page = shell('MANWIDTH=300 man --warnings -l "$prefix/share/man/man1/takt.1" 2>&1')
    assert "warning" not in page
    sections = dict(re.findall(r"^   takt (\w+)\n(.*?)(?=^ {0,3}\S)", page, re.M | re.S))
    assert list(sections) == list(options)
    for command, names in options.items():
        assert re.findall(r"^ {7}(?:-h, )?(--[\w-]+)", sections[command], re.M) == names


def test_completion_offers_commands_options_and_choices(shell, options):
    def offers(*words):
        return shell(
            f"""source "$prefix/share/bash-completion/completions/takt"
            COMP_WORDS=(takt {" ".join(words)}) COMP_CWORD={len(words)}
            _takt takt "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
            echo "${{COMPREPLY[*]}}" """
        ).split()

    assert offers("''") == [*options, "--help", "--version"]
    assert offers("str") == ["stress"]
    for command, names in options.items():
        assert offers(command, "--") == names
    assert sorted(offers("stress", "--shape", "''")) == ["cell", "line", "shop"]
    assert offers("run", "--processes", "''") == ["each"]
    assert offers("run", "''") == []  # so that Bash offers files


def test_the_debian_package_has_the_same_files_and_names_its_libraries(shell, installed, binary):
    shell(f"cpack --config '{binary.parent}/CPackConfig.cmake' -B . && dpkg-deb -x takt_*.deb .")
    listing = "find . -not -type d -printf '%f\\n' | sort"
    assert shell(f"cd usr; {listing}") == shell(f'cd "$prefix"; {listing}')
    depends = shell("dpkg-deb --field takt_*.deb Depends")
    assert all(name in depends for name in ("libzmq", "liblua5.4", "libmodbus", "libcsv"))
    assert shell("usr/bin/takt --version") == shell("takt --version")
