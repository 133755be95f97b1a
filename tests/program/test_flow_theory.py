"""Long runs of the blocks, and the example models, against queueing theory."""

from math import factorial

import pytest
from scenes import figure, model

POISSON = "a: {type: source, interval: {exponential: 1}, "


def long_run(run, actors):
    return run(model(actors, "until: 300000"), trace=False)


def lost_share(result):
    return figure(result, "parts.dropped") / figure(result, "parts.created")


def erlang_loss(load, servers):
    terms = [load**count / factorial(count) for count in range(servers + 1)]
    return terms[-1] / sum(terms)


def full_share(load, places):
    """Of the M/M/1 queue that holds `places` parts, the one in service included."""
    return load**places / sum(load**count for count in range(places + 1))


def test_a_delay_with_capacity_is_a_loss_system(run):
    result = long_run(
        run, POISSON + "on_blocked: drop, to: d}\nd: {type: delay, time: 2, capacity: 3}"
    )
    assert lost_share(result) == pytest.approx(erlang_loss(2, 3), rel=0.02)


def test_first_free_fills_the_machines_from_the_front(run):
    result = long_run(
        run,
        POISSON + "on_blocked: drop, to: sw}\nsw: {type: output_switch, to: m}\n"
        "m: {type: machine, count: 3, process_time: {exponential: 2}}",
    )
    for count in (1, 2, 3):
        carried = 2 * (erlang_loss(2, count - 1) - erlang_loss(2, count))
        assert figure(result, f"actors.m-{count}.share.busy") == pytest.approx(carried, rel=0.02)


def test_dropping_the_oldest_loses_as_many_as_refusing_the_newest(run):
    result = long_run(
        run,
        POISSON + "to: q}\nq: {type: queue, capacity: 2, when_full: drop_oldest, to: m}\n"
        "m: {type: machine, process_time: {exponential: 0.9}}",
    )
    assert lost_share(result) == pytest.approx(full_share(0.9, 3), rel=0.02)


def test_impatience_at_the_rate_of_service_empties_like_endless_servers(run):
    result = long_run(
        run,
        POISSON + "attributes: {patience: {exponential: 2}}, to: q}\nq: {type: queue, to: m}\n"
        "m: {type: machine, process_time: {exponential: 2}}",
    )
    held = figure(result, "actors.q.mean_content") + figure(result, "actors.m.mean_content")
    assert held == pytest.approx(2, rel=0.02)


def test_a_resource_of_two_is_the_queue_with_two_servers(run):
    result = long_run(
        run,
        POISSON + "backlog: true, to: take}\npool: {type: resource, amount: 2}\n"
        "take: {type: acquire, resource: pool, to: d}\nd: {type: delay, time: {exponential: 1}}",
    )
    assert figure(result, "parts.flow_time.mean") == pytest.approx(1 / (1 - 0.5**2), rel=0.02)
    assert figure(result, "actors.pool.utilisation") == pytest.approx(0.5, rel=0.02)


def test_a_part_waits_for_half_of_the_rest_of_its_batch(run):
    result = long_run(run, POISSON + "to: pack}\npack: {type: batch, size: 5}")
    assert figure(result, "parts.flow_time.mean") == pytest.approx(2, rel=0.02)


def test_weights_hold_even_if_an_output_is_slow(run):
    result = long_run(
        run,
        "a: {type: source, interval: 0, to: sw}\n"
        "sw: {type: output_switch, select: {weights: [1, 3]}, to: [slow, fast]}\n"
        "slow: {type: machine, process_time: 5}\nfast: {type: machine, process_time: 1}",
    )
    ratio = figure(result, "actors.fast.left") / figure(result, "actors.slow.left")
    assert ratio == pytest.approx(3, rel=0.02)


def test_time_sharing(run, root):
    def jobs(*options):
        result = run(root / "configs/time-sharing.yaml", *options, trace=False)
        return [figure(result, f"actors.{name}.left") for name in ("ann", "bob", "eve")]

    in_turns = jobs()
    assert min(in_turns) > 1000
    assert max(in_turns) - min(in_turns) <= 1
    assert jobs("--set", "actors.turns.select=all") == [pytest.approx(8 * 3600 / 4, rel=0.05), 0, 0]


def test_line(run, root):
    result = run(root / "configs/line.yaml", "--until", "365 d", trace=False)
    good, scrap = (figure(result, f"actors.{name}.entered") for name in ("good", "scrap"))
    assert scrap / good == pytest.approx(3 / 90, rel=0.06)
    busy = figure(result, "actors.mill.share.busy")
    assert figure(result, "parts.throughput") == pytest.approx(0.9 * busy / 300, rel=0.01)
    assert all(busy > figure(result, f"actors.{name}.share.busy") for name in ("saw", "inspect"))


def test_kanban(run, root):
    result = run(root / "configs/kanban.yaml", "--until", "1000 d", trace=False)
    served = figure(result, "actors.sale.left") / figure(result, "actors.customers.left")
    assert 1 - served == pytest.approx(full_share(0.6, 4), rel=0.06)
    assert figure(result, "actors.store.max_content") == 4
