"""Small models whose traces can be worked out by hand."""

import textwrap


def model(actors, run=""):
    """A model file from the lines under `actors:`, and the keys of `run:`."""
    head = f"run: {{{run}}}\n" if run else ""
    return head + "actors:\n" + textwrap.indent(textwrap.dedent(actors).strip("\n"), "  ") + "\n"


def rows(result, event, actor):
    """Every such row, as PART@TIME."""
    return " ".join(f"{part}@{time:g}" for time, part in result.events(event, actor))


def figure(result, path):
    found = result.json
    for key in path.split("."):
        found = found[key]
    return found


def scenes(text):
    """Reads scenes for pytest.mark.parametrize, as {title: (model, expectations)}.

    A scene is a line `== title`, an optional line `run: KEYS`, its actors, and then lines of
    `? EVENT ACTOR: ROWS` or `? JSON.PATH = VALUE`.
    """
    found = {}
    for scene in text.split("\n== ")[1:]:
        title, *lines = scene.strip().split("\n")
        run = lines.pop(0).removeprefix("run: ") if lines[0].startswith("run: ") else ""
        actors = "\n".join(line for line in lines if not line.startswith("? "))
        expectations = [line[2:] for line in lines if line.startswith("? ")]
        assert expectations, title
        found[title] = model(actors, run), expectations
    return found


def play(everywhere, scene):
    text, expectations = scene
    result = everywhere(text, status=3 if "end = deadlock" in expectations else 0)
    for expectation in expectations:
        if " = " in expectation:
            path, wanted = expectation.split(" = ")
            found = figure(result, path)
            found = " ".join(found) if isinstance(found, list) else found
            assert (found if isinstance(found, str) else f"{found:g}") == wanted, path
        else:
            place, _, wanted = expectation.partition(":")
            assert rows(result, *place.split()) == wanted.strip(), place
