#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""fit.py DIR: prints the prices of work that best predict the CPU times of DIR/fit.tsv."""

import math
import os
import statistics
import sys

import measure

# Padding changes with the layout of code, so it is free. Bytes are priced by the line.
FREE = {"padding", "kernel-byte"}
# A kind costs at least as much as those that it includes, whatever the noise would have.
INCLUDES = {kind: ["simple"] for kind in measure.INSTRUCTIONS if kind not in ("padding", "simple")}
INCLUDES |= {
    "indirect-jump": ["simple", "branch"],
    "indirect-call": ["simple", "call"],
    "l2-hit": ["prefetch-from-cache"],
    "l3-hit": ["prefetch-from-cache", "l2-hit"],
    "prefetch-from-ram": ["prefetch-from-cache"],
    "ram-access": ["prefetch-from-cache", "l2-hit", "l3-hit", "prefetch-from-ram"],
}
SWEEPS = 1000

Workload = tuple[measure.Counts, float]


def predict(prices: dict[str, float], counts: measure.Counts) -> float:
    return sum(prices.get(kind, 0) * count for kind, count in counts.items())


def fit_parts(workloads: list[Workload]) -> dict[str, float]:
    """
    Gives seconds for each kind of work. A sweep scales each price by the errors of the workloads
    that have it, in logarithms, so that no price is negative and an outlier counts for little.
    """
    shares: dict[str, list[float]] = {}
    for counts, seconds in workloads:
        for kind in counts.keys() - FREE:
            shares.setdefault(kind, []).append(seconds / counts[kind])
    prices = {kind: min(bounds) / 4 for kind, bounds in sorted(shares.items())}
    for _ in range(SWEEPS):
        totals = [predict(prices, counts) for counts, _ in workloads]
        for kind, price in prices.items():
            pull = weight = 0.0
            for (counts, seconds), total in zip(workloads, totals, strict=True):
                share, error = price * counts.get(kind, 0) / total, math.log(seconds / total)
                trust = 1 / max(abs(error), 0.1)
                pull += trust * share * error
                weight += trust * share
            prices[kind] = price * math.exp(pull / weight)
    return prices


def fit(workloads: list[Workload]) -> dict[str, float]:
    spread = [(dict(counts), seconds) for counts, seconds in workloads]
    for (counts, _), (more, _) in zip(workloads, spread, strict=True):
        for kind, count in counts.items():
            for part in INCLUDES.get(kind, []):
                more[part] = more.get(part, 0) + count
    parts = fit_parts(spread)
    return {kind: sum(parts[part] for part in [kind, *INCLUDES.get(kind, [])]) for kind in parts}


def main() -> None:
    os.chdir(sys.argv[1])
    commands = {name: command for name, command in measure.rows_of("fit.tsv")}
    works = measure.kept("work.json", commands, measure.works)
    times = measure.kept("times.json", commands, measure.cpu_times)
    workloads = [(works[name]["counts"], times[name]) for name in commands]
    prices = fit(workloads)
    for kind, price in prices.items():
        print(f"{kind:20} {price / prices['simple']:12.2f}")
    errors = [abs(math.log(predict(prices, counts) / seconds)) for counts, seconds in workloads]
    print(f"the unit is {1e9 * prices['simple']:.3f} ns")
    print(f"the median error is {math.expm1(statistics.median(errors)):.1%}")


if __name__ == "__main__":
    main()
