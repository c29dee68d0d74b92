"""results.json as typed values. docs/results-format.md defines the keys."""

from dataclasses import dataclass
from pathlib import Path

from .files import Node, printable, read_json, require_format

_CONTEXT = ("date", "cpu_model", "num_cpus", "kernel", "compiler", "flags", "build_type",
            "version", "commit", "seed")


@dataclass(frozen=True)
class Estimate:
    median: float
    low: float
    high: float


@dataclass(frozen=True)
class Metric:
    name: str
    unit: str
    better: str
    description: str


@dataclass(frozen=True)
class Slice:
    """One moment of a step load."""

    time_ns: float
    offered_per_s: float
    threads: float
    backlog: float
    latency_ns: float | None


@dataclass(frozen=True)
class Cell:
    pool: str
    workload: str
    workers: int
    trials: int
    status: str
    reason: str
    warnings: list[str]
    offered_per_s: float | None
    ideal_tasks_per_s: float | None
    metrics: dict[str, Estimate]
    distribution: list[tuple[float, float]]
    timeline: list[Slice]

    @property
    def failed(self) -> bool:
        return self.status not in ("ok", "overloaded", "unsupported")


@dataclass(frozen=True)
class Workload:
    label: str
    description: str
    kind: str
    findings: list[str]
    cells: list[Cell]


@dataclass(frozen=True)
class TaskSize:
    pool: str
    workers: int
    points: list[tuple[float, Estimate]]
    smallest_ns: float | None


@dataclass(frozen=True)
class Run:
    folder: str
    context: dict[str, str]
    usable_cores: float
    virtual_machine: bool
    peers: dict[str, str]
    complete: bool
    command: str
    load: float
    trace_file: str
    metrics: list[Metric]
    warnings: list[str]
    workloads: list[Workload]
    task_size: list[TaskSize]

    @property
    def cells(self) -> list[Cell]:
        return [cell for workload in self.workloads for cell in workload.cells]

    @property
    def pools(self) -> set[str]:
        return {cell.pool for cell in self.cells} | {entry.pool for entry in self.task_size}


def _estimate(node: Node) -> Estimate:
    median = node["median"].number()
    return Estimate(median, node["low"].otherwise(median).number(),
                    node["high"].otherwise(median).number())


def _timeline(node: Node) -> list[Slice]:
    columns = [node[key].items()
               for key in ("time_ns", "offered_per_s", "threads", "backlog", "latency_ns")]
    if len({len(column) for column in columns}) != 1:
        raise node.damaged("lists of equal length")
    return [Slice(time.number(), offered.number(), threads.number(), backlog.number(),
                  latency.optional_number())
            for time, offered, threads, backlog, latency in zip(*columns)]


def _percentile(node: Node) -> float:
    if node.number() >= 100:
        raise node.damaged("under 100")
    return node.number()


def _cell(node: Node) -> Cell:
    return Cell(
        pool=node["pool"].text(),
        workload=node["workload"].text(),
        workers=node["workers"].count(),
        trials=node["trials"].count(),
        status=node["status"].text(),
        reason=node["reason"].shown(),
        warnings=node["warnings"].texts(),
        offered_per_s=node["offered_per_s"].optional_number(),
        ideal_tasks_per_s=node["ideal_tasks_per_s"].optional_number(),
        metrics={name: _estimate(value)
                 for name, value in node["metrics"].otherwise({}).members().items()},
        distribution=[(_percentile(point["percentile"]), point["latency_ns"].number())
                      for point in node["distribution"].otherwise([]).items()],
        timeline=_timeline(node["timeline"]) if node["timeline"].present else [])


def _workloads(body: Node) -> list[Workload]:
    workloads = {
        node["label"].text(): Workload(node["label"].text(), node["description"].shown(),
                                       node["kind"].shown(), node["findings"].texts(), [])
        for node in body["workloads"].items()}
    for node in body["cells"].items():
        cell = _cell(node)
        if cell.workload not in workloads:
            raise node["workload"].damaged("the label of one of the workloads")
        workloads[cell.workload].cells.append(cell)
    return list(workloads.values())


def _task_size(node: Node) -> TaskSize:
    points = [(point["work_ns"].number(), _estimate(point["efficiency"]))
              for point in node["points"].items()]
    return TaskSize(node["pool"].text(), node["workers"].count(),
                    sorted(points, key=lambda point: point[0]),
                    node["smallest_ns"].optional_number())


def read_run(folder: Path) -> Run:
    document = read_json(folder / "results.json")
    body = document["poolbench"]
    require_format(body)
    context, plan = document["context"], body["plan"]
    return Run(
        folder=printable(str(folder)),
        context={key: context[key].shown() for key in _CONTEXT},
        usable_cores=context["usable_cores"].number(),
        virtual_machine=bool(context["virtual_machine"].value),
        peers={name: version.shown()
               for name, version in context["peers"].otherwise({}).members().items()},
        complete=bool(body["complete"].value),
        command=plan["command"].shown(),
        load=plan["load"].otherwise(0).number(),
        trace_file=plan["trace"].otherwise({})["file"].shown(),
        metrics=[Metric(node["name"].text(), node["unit"].text(), node["better"].text(),
                        node["description"].shown()) for node in body["metrics"].items()],
        warnings=body["warnings"].texts(),
        workloads=_workloads(body),
        task_size=[_task_size(node) for node in body["task_size"].otherwise([]).items()])
