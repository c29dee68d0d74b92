"""P99 against offered load, from advice.json."""

from ..files import Node, require_format
from ..units import short, size_name
from .model import Axis, Chart, Gap, Panel, Point, Rule, Series


def _remark(pool: Node) -> str:
    if not pool["workers"].present:
        return "no size met the budget"
    size, headroom = size_name(pool["workers"].count()), pool["headroom_per_s"].optional_number()
    return size if headroom is None else f"{size}, up to {short(headroom, '1/s')}"


def advice(document: Node) -> Chart:
    require_format(document)
    budget_ns, offered = document["budget_ns"].number(), document["offered_per_s"].number()
    budget, rate = short(budget_ns, "ns"), short(offered, "1/s")
    panel = Panel("P99", Axis("Offered load, tasks per second", include=[offered]),
                  Axis("Latency", "ns"), x_rule=Rule(offered, f"your load, {rate}"),
                  y_rule=Rule(budget_ns, f"budget, {budget}"), width=6.4, height=4.3)
    remarks = {}
    for pool in document["pools"].items():
        name, headroom = pool["pool"].text(), pool["headroom_per_s"].optional_number()
        points = sorted((Point(node["offered_per_s"].number(), node["p99_ns"].optional_number(),
                               ringed=node["offered_per_s"].number() == headroom)
                         for node in pool["curve"].otherwise([]).items()), key=lambda p: p.x)
        panel.series.append(Series(name, points))
        panel.gaps += [Gap(name, "overloaded", point.x) for point in points if point.y is None]
        remarks[name] = [_remark(pool)]
    return Chart("advice", f"{document['workload'].text()}: P99 against offered load",
                 f"The fewest workers that keep P99 within {budget} at {rate}",
                 "A ring marks the highest load at which a pool's size still met the budget. An "
                 "overloaded pool's backlog kept growing, so it has no P99.",
                 document["machine"].shown(), [[panel]], remarks)
