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


def measure(bench: Bench) -> list[Table]:
    orders = bench.sized(10_000)
    header = ["rule", f"{10 * orders:,} orders, s", "MB", f"time over {orders:,} orders", "target"]
    table = Table("orders", [*header, "memory over them", "target"])
    shops = [write_shop(bench, count) for count in (orders, 10 * orders)]
    for rule in bench.wanted(RULES):
        found = bench.medians(turn, bench, shops, rule)
        table.add(
            rule,
            digits(found["seconds"]),
            digits(found["megabytes"]),
            f"{found['time']:.1f}",
            at_most(found["time"], 13),
            f"{found['memory']:.1f}",
            at_most(found["memory"], 10),
        )
        if rule == "spt":
            bench.figures["orders-seconds"] = f"{found['seconds']:.1f}"
    return [table]
