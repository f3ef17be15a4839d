# SPDX-License-Identifier: MIT
"""Measures the commands that `workloads` has prepared. The present folder is its DIR."""

import json
import os
import re
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

ROUNDS = 9
ENVIRONMENT = os.environ | {"PYTHONHASHSEED": "0", "PERL_HASH_SEED": "0", "LC_ALL": "C"}
INSTRUCTIONS = [
    "padding",
    "simple",
    "multiply",
    "divide",
    "vector",
    "float",
    "float-divide",
    "x87",
    "gather",
    "string",
    "atomic",
    "serialising",
    "branch",
    "indirect-jump",
    "call",
    "indirect-call",
]

Commands = dict[str, str]
Counts = dict[str, int]


def rows_of(name: str) -> list[list[str]]:
    return [line.split("\t") for line in Path(name).read_text().splitlines()]


def messages_of(command: list[str]) -> str:
    return subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=ENVIRONMENT,
        encoding="latin-1",
        check=True,
    ).stderr


def kept(file: str, commands: Commands, measure: Callable[[Commands], dict[str, Any]]) -> Any:
    """Measuring is slow, so each result stays in a file until that is deleted."""
    path = Path(file)
    results = json.loads(path.read_text()) if path.exists() else {}
    results |= measure({name: commands[name] for name in commands if name not in results})
    path.write_text(json.dumps(results))
    return results


def cpu_time(command: str) -> float:
    with subprocess.Popen(
        command.split(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=ENVIRONMENT,
    ) as process:
        usage = os.wait4(process.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime


def cpu_times(commands: Commands) -> dict[str, float]:
    """Noise only adds time. Whole rounds spread a noisy spell over all the commands."""
    rounds = [{name: cpu_time(commands[name]) for name in commands} for _ in range(ROUNDS)]
    return {name: min(times[name] for times in rounds) for name in commands}


def work_of(command: str) -> dict[str, Counts]:
    """The count and the price of each kind of work."""
    record = "pebt record --exact --model --no-callers --breakdown --embed none -o /dev/null --"
    lines = re.findall(
        r"^pebt: (\S+) +(\d+) +(\d+) +[\d.]+%$",
        messages_of(record.split() + command.split()),
        re.MULTILINE,
    )
    return {
        "counts": {kind: int(count) for kind, count, _ in lines},
        "prices": {kind: int(price) for kind, _, price in lines},
    }


def works(commands: Commands) -> dict[str, dict[str, Counts]]:
    return {name: work_of(command) for name, command in commands.items()}


def cachegrind_of(command: str) -> Counts:
    """With CodSpeed's caches, whose first level is also pebt's."""
    valgrind = (
        "valgrind --tool=cachegrind --cache-sim=yes --cachegrind-out-file=cachegrind.out "
        "--I1=32768,8,64 --D1=32768,8,64 --LL=8388608,16,64"
    )
    messages_of(valgrind.split() + command.split())
    fields = dict(
        re.findall(
            r"^(events|summary): (.*)", Path("cachegrind.out").read_text("latin-1"), re.MULTILINE
        )
    )
    return dict(zip(fields["events"].split(), map(int, fields["summary"].split()), strict=True))


def cachegrinds(commands: Commands) -> dict[str, Counts]:
    return {name: cachegrind_of(command) for name, command in commands.items()}
