#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""
judge.py DIR: how well each cost predicts the ratios of CPU time in DIR/pairs.tsv.
It prints a line for each pair, and then each figure as NAME, a tab, and a percentage.
"""

import math
import os
import statistics
import sys

import measure

L1_MISSES = ["l2-hit", "l3-hit", "ram-access", "prefetch-from-cache", "prefetch-from-ram"]
SIMULATED = [*L1_MISSES, "new-page", "mispredict"]


def total(counts: measure.Counts, kinds: list[str]) -> int:
    return sum(counts.get(kind, 0) for kind in kinds)


def usual_formula(counts: measure.Counts) -> int:
    """1 for a hit in the first cache, 5 for one in the last, and 35 for the rest."""
    first = total(counts, ["I1mr", "D1mr", "D1mw"])
    last = total(counts, ["ILmr", "DLmr", "DLmw"])
    return total(counts, ["Ir", "Dr", "Dw"]) - first + 5 * (first - last) + 35 * last


def costs_of(work: dict[str, measure.Counts], cachegrind: measure.Counts) -> dict[str, int]:
    cycles = {kind: count * work["prices"][kind] for kind, count in work["counts"].items()}
    return {
        "instructions": total(work["counts"], measure.INSTRUCTIONS),
        "cachegrind": usual_formula(cachegrind),
        "exact": sum(cycles.values()) - total(cycles, SIMULATED),
        "model": sum(cycles.values()),
    }


def l1_difference(work: dict[str, measure.Counts], cachegrind: measure.Counts) -> float:
    return abs(total(work["counts"], L1_MISSES) / total(cachegrind, ["D1mr", "D1mw"]) - 1)


def main() -> None:
    os.chdir(sys.argv[1])
    pairs = measure.rows_of("pairs.tsv")
    commands = {pair[side]: pair[side + 1] for pair in pairs for side in (1, 3)}
    cachegrinds = measure.kept("cachegrind.json", commands, measure.cachegrinds)
    works = measure.kept("work.json", commands, measure.works)
    times = measure.kept("times.json", commands, measure.cpu_times)
    costs = {name: costs_of(works[name], cachegrinds[name]) for name in commands}
    errors: dict[str, list[float]] = {}
    for _, first, _, second, _ in pairs:
        true = times[second] / times[first]
        ratios = {cost: costs[second][cost] / costs[first][cost] for cost in costs[first]}
        print(f"{second:24} time {true:.2f}", *(f" {cost} {ratios[cost]:.2f}" for cost in ratios))
        for cost, ratio in ratios.items():
            errors.setdefault(cost, []).append(abs(math.log(ratio / true)))
    for cost, values in errors.items():
        print(f"{cost}\t{100 * math.expm1(statistics.median(values)):.1f}")
        print(f"{cost}-mean\t{100 * math.expm1(statistics.mean(values)):.1f}")
    differences = [l1_difference(works[name], cachegrinds[name]) for name in commands]
    print(f"l1-median\t{100 * statistics.median(differences):.2f}")
    print(f"l1-close\t{100 * statistics.mean(part < 0.02 for part in differences):.0f}")


if __name__ == "__main__":
    main()
