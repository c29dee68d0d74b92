"""Made-up input files of format 1, shaped like real ones."""

import json
import random

POOLS = ["mutex", "elastic", "manager", "polling", "stealing", "asio", "tbb", "moodycamel",
         "eigen", "thread-per-task", "inline"]
BASELINES = POOLS[-2:]
METRICS = {"tasks_per_s": "1/s", "cpu_ns_per_task": "ns", "p50_ns": "ns", "p99_ns": "ns",
           "p99_steady_ns": "ns", "worker_cores": "cores", "peak_rss_bytes": "bytes"}
CORES = 2


def estimate(value, spread=0.1):
    return {"median": value, "low": value * (1 - spread), "high": value * (1 + spread)}


def timeline(growth):
    lists = {key: [] for key in ("time_ns", "offered_per_s", "threads", "backlog", "latency_ns")}
    threads, backlog = 2, 0
    for i in range(90):
        offered = 8000 if 30 <= i < 60 else 500
        backlog = max(0, backlog + (offered - threads * 500) // 50)
        threads = min(32, threads + growth) if backlog else max(2, threads - 1)
        latency = None if i == 5 else 2e6 + backlog * 2e6 / threads
        for key, value in zip(lists, (i * 2e7, offered, threads, backlog, latency)):
            lists[key].append(value)
    return lists


def cell(pool, workload, workers, phases=("throughput", "latency")):
    noise = random.Random(ascii((pool, workload, workers)))
    io = workload.startswith(("sleep", "tcp", "mixed", "step"))
    width = workers or (1 if pool == "inline" else 20)
    ideal = 1000 * width if io else 50000 * min(width, CORES)
    rate = ideal * noise.uniform(0.7, 0.9)
    result = {"pool": pool, "workload": workload, "workers": workers, "parameters": {},
              "trials": 5, "status": "ok", "warnings": [], "ideal_tasks_per_s": ideal,
              "metrics": {}}
    if "throughput" in phases:
        result["metrics"].update(tasks_per_s=estimate(rate), cpu_ns_per_task=estimate(2e4),
                                 peak_rss_bytes=estimate(9e6))
    if "latency" in phases:
        result["offered_per_s"] = 2000
        if rate < 2000:
            result.update(status="overloaded", reason="the backlog kept growing")
            return result
        p50 = (1e6 if io else 3e4) * noise.uniform(1, 1.5) * (9 if pool == "polling" else 1)
        tail = noise.uniform(2, 6)
        result["metrics"].update(
            p50_ns=estimate(p50), p99_ns=estimate(p50 * tail, 0.4),
            p99_steady_ns=estimate(p50 * 1.6), worker_cores=estimate(noise.uniform(0.05, 0.5)))
        result["distribution"] = [
            {"percentile": percentile, "latency_ns": p50 * tail**power}
            for percentile, power in ((0, -0.2), (50, 0), (75, 0.1), (90, 0.3), (95, 0.5), (99, 1),
                                      (99.9, 1.6), (99.99, 1.9))]
        if workload.startswith("step"):
            result["timeline"] = timeline(1 + sum(pool.encode()) % 7)
    return result


def fail(failed, status):
    failed.update(status=status, reason=f"planted {status}", metrics={})
    failed.pop("distribution", None)
    failed.pop("timeline", None)


def sweep(pools, workload, sizes, **options):
    return [cell(pool, workload, workers, **options) for pool in pools
            for workers in ([0] if pool in BASELINES else sizes)]


def task_size(pool, workers, overhead_ns):
    works = [100, 300, 1000, 3000, 10000, 100000]
    return {"pool": pool, "workers": workers,
            "points": [{"work_ns": work, "efficiency": estimate(work / (work + overhead_ns), 0.03)}
                       for work in works],
            "smallest_ns": next((work for work in works if work >= overhead_ns), None)}


def results(cells, sizes=()):
    labels = dict.fromkeys(entry["workload"] for entry in cells)
    return {
        "context": {"date": "2026-01-02T03:04:05Z", "cpu_model": "Example CPU @ 2.0GHz",
                    "num_cpus": 4, "usable_cores": CORES, "virtual_machine": True,
                    "kernel": "Linux 6.1", "compiler": "GCC 12.2.0", "flags": "-O2",
                    "build_type": "Release", "version": "1.0.0", "commit": "0123abc",
                    "peers": {"tbb": "2021.8"}, "seed": 1},
        "benchmarks": [],
        "poolbench": {
            "format": 1, "complete": True, "warnings": [], "cells": cells,
            "plan": {"command": "poolbench run --seed 1", "rounds": 5, "load": 0, "trace": None},
            "metrics": [{"name": name, "unit": unit, "description": f"What {name} measures",
                         "better": "higher" if unit == "1/s" else "lower"}
                        for name, unit in METRICS.items()],
            "workloads": [{"label": label, "description": "A made-up workload",
                           "kind": "cpu" if label.startswith(("primes", "empty")) else "io",
                           "findings": [f"On {label}, the leaders tie."]} for label in labels],
            "task_size": list(sizes)}}


def varied():
    """Every built-in pool, every kind of chart and every kind of outcome."""
    cells = (sweep(POOLS, "sleep:wait=1ms", [1, 4, 16, 64])
             + sweep(["elastic:core=2", "manager", "polling"], "step", [32]))
    fail(cells[6], "crashed")
    fail(cells[11], "timeout")
    cells[2]["warnings"] = ["The generator ran late; lower the rate."]
    return results(cells, [task_size(pool, 2, 90 * 2**i) for i, pool in enumerate(POOLS[:5])])


def gate_row(verdict, ratio, metric="tasks_per_s", **changes):
    row = {"pool": "mutex", "workload": "spin:work=1us", "workers": 2, "metric": metric,
           "better": "higher" if metric == "tasks_per_s" else "lower",
           "margin": 0.05 if metric == "tasks_per_s" else 0.25, "verdict": verdict, "reason": ""}
    if ratio:
        row["ratio"] = dict(zip(("median", "low", "high"), ratio))
    return {**row, **changes}


def comparison():
    return {"format": 1, "verdict": "regression", "rows": [
        gate_row("pass", (1.0, 0.98, 1.02)),
        gate_row("regression", (0.85, 0.82, 0.88), pool="stealing"),
        gate_row("improvement", (1.2, 1.15, 1.24), pool="tbb"),
        gate_row("invalid", None, pool="asio", reason="the workload's version differs"),
        gate_row("inconclusive", (1.1, None, None), "p99_steady_ns"),
        gate_row("pass", (0.95, 0.8, 1.15), "p99_steady_ns", pool="stealing")]}


def advice():
    def curve(*p99s_ms):
        return [{"offered_per_s": rate, "p99_ns": p99 and p99 * 1e6}
                for rate, p99 in zip((500, 1000, 1100, 1250, 1500), p99s_ms)]

    return {"format": 1, "budget_ns": 25e6, "workload": "sleep:wait=10ms", "offered_per_s": 1000,
            "machine": "Example CPU, 2 cores", "pools": [
                {"pool": "mutex", "workers": 12, "headroom_per_s": 1100,
                 "curve": curve(10.2, 18, 24, None, None)},
                {"pool": "stealing", "workers": 13, "headroom_per_s": None,
                 "curve": curve(10.1, 15, 26, 70, None)},
                {"pool": "polling", "workers": None, "headroom_per_s": None, "curve": []}]}


def save(folder, document, name="results.json"):
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(document))
    return folder
