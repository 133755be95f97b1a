"""Order lists that are released all at once: what ten times the orders cost under each rule."""

import random
from pathlib import Path

from harness import Bench, Table, at_most, digits

MACHINES, STEPS = 200, 10
RULES = ["fifo", "lifo", "oldest", "priority", "edd", "spt", "lpt", "mwkr", "mor", "attribute"]


def write_shop(bench: Bench, orders: int) -> Path:
    draw = random.Random(orders)
    rows = ["order,due,priority,weight,step,machine,time"]
    for order in range(orders):
        head = f"J{order},{draw.randint(1, 3 * orders)},{draw.randint(0, 9)},{draw.randint(1, 999)}"
        for step, machine in enumerate(draw.sample(range(1, MACHINES + 1), STEPS), 1):
            rows.append(f"{head},{step},m-{machine},{draw.randint(1, 99)}")
    listed = bench.write(f"orders-{orders}.csv", "\n".join(rows) + "\n")
    actors = {
        "orders": {"type": "source", "orders": listed.name, "to": "shop"},
        "shop": {"type": "determiner", "machines": "m"},
        "m": {"type": "machine", "count": MACHINES},
    }
    return bench.write(f"orders-{orders}.yaml", {"actors": actors})


def turn(bench: Bench, shops: list[Path], rule: str) -> dict[str, float]:
    setting = "actors.shop.rule=" + ("{attribute: weight}" if rule == "attribute" else rule)
    small, large = (bench.command(bench.takt, "run", shop, "--set", setting) for shop in shops)
    return {
        "seconds": large.seconds,
        "megabytes": large.megabytes,
        "time": large.seconds / small.seconds,
        "memory": large.megabytes / small.megabytes,
    }


def new_table(name: str, orders: int) -> Table:
    header = ["rule", f"{orders:,} orders, s", "MB", f"time over {orders // 10:,} orders", "target"]
    return Table(name, [*header, "memory over them", "target"])


def add_row(table: Table, rule: str, found: dict[str, float]) -> None:
    table.add(
        rule,
        digits(found["seconds"]),
        digits(found["megabytes"]),
        f"{found['time']:.1f}",
        at_most(found["time"], 13),
        f"{found['memory']:.1f}",
        at_most(found["memory"], 10),
    )


def measure_larger(bench: Bench, shop: Path, orders: int) -> Table:
    """Ten times as many again. That takes long, so each rule has one turn."""
    table = new_table("orders-larger", orders)
    shops = [shop, write_shop(bench, orders)]
    for rule in bench.wanted(RULES):
        add_row(table, rule, turn(bench, shops, rule))
    return table


def measure(bench: Bench) -> list[Table]:
    orders = bench.sized(10_000)
    table = new_table("orders", 10 * orders)
    shops = [write_shop(bench, count) for count in (orders, 10 * orders)]
    for rule in bench.wanted(RULES):
        found = bench.medians(turn, bench, shops, rule)
        add_row(table, rule, found)
        if rule == "spt":
            bench.figures["orders-seconds"] = f"{found['seconds']:.1f}"
    return [table, measure_larger(bench, shops[1], 100 * orders)]
