# SPDX-License-Identifier: MIT
"""Turns a folder of traces into a Parquet data set, and that into a profile for each build-id.

Run it with spark-submit. The workers need pebt, and both folders at the same paths. The exit
status is 3 if some trace was skipped, and 1 if all were.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pyspark.sql import Row, SparkSession

# In the order in which pebt puts a recording's files in place.
TABLES = ("samples", "branches", "blocks", "ranges", "recordings")
TASKS_PER_CORE = 4
STATUS_DAMAGED = 3
LLVM_OUTSIDE = 1


class Outcome(NamedTuple):
    trace: str
    problem: str | None = None
    recordings: Sequence[str] = ()


class Profile(NamedTuple):
    build_id: str
    object: str
    event: str
    software_made: bool
    branch_entries: int


class MeanPeriod:
    """Periods vary, so an optimiser gets what would have been counted at their mean."""

    def __init__(self, branches: list[Row]) -> None:
        own = [row for row in branches if row.source is not None]
        count = sum(row["count"] for row in own)
        self.period: int = max(sum(row.weight for row in own) // max(count, 1), 1)

    def count(self, weight: int) -> int:
        return max((weight + self.period // 2) // self.period, 1)

    def mispredicts(self, row: Row) -> int:
        return int(float(row.mispredicts or 0) * self.count(row.weight) / row["count"] + 0.5)


def run_pebt(pebt: str, *arguments: str) -> tuple[str, str | None]:
    """Gives its output, and what it said if it failed. Spark has given the task one core."""
    done = subprocess.run(
        [pebt, arguments[0], "--threads=1", *arguments[1:]],
        check=False,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode < 0:
        raise RuntimeError(f"pebt {' '.join(arguments)} was killed by signal {-done.returncode}")
    said = (line.removeprefix("pebt: ") for line in done.stderr.splitlines())
    return done.stdout, "; ".join(said) if done.returncode else None


def inspect(pebt: str, trace: str) -> Outcome:
    output, problem = run_pebt(pebt, "info", "--format=json", trace)
    if problem is not None:
        return Outcome(trace, problem)
    return Outcome(trace, None, [each["id"] for each in json.loads(output)["recordings"]])


def group_parts(traces: Iterable[Outcome]) -> list[list[str]]:
    """Traces that share a recording must be exported together, or one would replace the other."""
    groups: dict[str, Outcome] = {}  # by recording
    members: dict[str, list[str]] = {}  # by the name of the group
    for trace in traces:
        met = {groups[each].trace: groups[each] for each in trace.recordings if each in groups}
        recordings = set(trace.recordings).union(*(group.recordings for group in met.values()))
        groups.update(dict.fromkeys(recordings, Outcome(trace.trace, None, list(recordings))))
        members[trace.trace] = [part for name in met for part in members.pop(name)] + [trace.trace]
    return list(members.values())


def export(pebt: str, traces: list[str], output: Path) -> list[Outcome]:
    """Some damage shows only as a trace is decoded, so its files wait aside until all is read."""
    with tempfile.TemporaryDirectory(prefix=".export-", dir=output) as aside:
        _, problem = run_pebt(pebt, "export", "--to=parquet", f"--output={aside}", *traces)
        for table in TABLES if problem is None else ():
            (output / table).mkdir(exist_ok=True)
            for file in Path(aside, table).iterdir():
                file.replace(output / table / file.name)
    return [Outcome(trace, problem) for trace in traces]


def export_all(spark: SparkSession, pebt: str, traces: list[str], output: Path) -> list[Outcome]:
    """Gives the traces that were skipped."""
    context = spark.sparkContext
    tasks = min(len(traces), TASKS_PER_CORE * context.defaultParallelism)
    outcomes = context.parallelize(traces, tasks).map(lambda one: inspect(pebt, one)).collect()
    groups = group_parts(each for each in outcomes if each.problem is None)
    outcomes += (
        context.parallelize(groups, tasks)
        .flatMap(lambda group: export(pebt, group, output))
        .collect()
    )
    return sorted(each for each in outcomes if each.problem is not None)


def define_views(spark: SparkSession, output: Path) -> None:
    for table in TABLES:
        files = spark.read.option("pathGlobFilter", "*.parquet")
        # Spark takes a path for a glob.
        folder = re.sub(r"([][{}*?\\])", r"\\\1", str(output / table))
        files.parquet(f"file://{folder}").createOrReplaceTempView(table)
    for name in ("questions.sql", "profiles.sql"):
        text = re.sub("--.*", "", Path(__file__).with_name(name).read_text(encoding="utf-8"))
        for statement in filter(str.strip, text.split(";")):
            spark.sql(statement)


def by_ends(branch: Row) -> tuple[float, ...]:
    return tuple(float("inf") if end is None else end for end in (branch.source, branch.target))


def bolt_lines(profile: Profile, ranges: list[Row], branches: list[Row]) -> Iterator[str]:
    """As `pebt export --to bolt` writes them."""
    # glibc names an interpreter, so that it can be run, and BOLT then takes it for a program.
    is_library = re.search(r"(?<!/libc)\.so([. ][^/]*)?$", profile.object)
    prefix = f"{profile.build_id}:" if is_library else ""
    mean = MeanPeriod(branches)

    def address(value: int | None) -> str:
        return "X:0" if value is None else f"{prefix}{int(value):x}"

    for row in ranges:
        for kind, weight in (("F", row.weight - row.outside_weight), ("f", row.outside_weight)):
            if weight > 0 and not row.in_plt:
                yield f"{kind} {address(row.start)} {address(row.last)} {mean.count(weight)}"
    for row in branches:
        ends = f"{address(row.source)} {address(row.target)}"
        yield f"B {ends} {mean.count(row.weight)} {mean.mispredicts(row)}"


def llvm_lines(ranges: list[Row], branches: list[Row]) -> Iterator[str]:
    """As `pebt export --to llvm` writes them. llvm-profgen takes the PLT for no code."""
    ranges = [row for row in ranges if not row.in_plt]
    count = MeanPeriod(branches).count
    inside: Counter[tuple[int, int]] = Counter()
    entering: Counter[int] = Counter()
    for row in branches:
        if row.target is None or row.target_in_plt:
            continue
        if row.source is None or row.source_in_plt:
            entering[int(row.target)] += row.weight
        else:
            inside[int(row.source), int(row.target)] += row.weight
    yield str(len(ranges))
    yield from (f"{int(row.start):x}-{int(row.last):x}:{count(row.weight)}" for row in ranges)
    yield str(len(inside) + len(entering))
    yield from (f"{source:x}->{to:x}:{count(weight)}" for (source, to), weight in inside.items())
    yield from (f"{LLVM_OUTSIDE}->{to:x}:{count(entering[to])}" for to in sorted(entering))


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """The file is complete or absent."""
    with tempfile.TemporaryDirectory(prefix=".write-", dir=path.parent) as aside:
        with open(Path(aside, path.name), "w", encoding="utf-8", errors="backslashreplace") as file:
            file.writelines(f"{line}\n" for line in lines)
        Path(aside, path.name).replace(path)


def write_profile(
    folder: Path, build_id: str, all_ranges: Iterable[Row], all_branches: Iterable[Row]
) -> Profile:
    ranges = sorted(all_ranges, key=lambda row: (row.start, row.last))
    branches = sorted(all_branches, key=by_ends)
    profile = Profile(
        build_id,
        ranges[0].object,
        ranges[0].event,
        any(row.software_made for row in ranges),
        sum(row["count"] for row in branches),
    )
    write_lines(folder / f"{build_id}.bolt", bolt_lines(profile, ranges, branches))
    write_lines(folder / f"{build_id}.llvm", llvm_lines(ranges, branches))
    return profile


def write_profiles(spark: SparkSession, folder: Path) -> list[Profile]:
    ranges, branches = (
        spark.table(view).rdd.keyBy(lambda row: row.build_id)
        for view in ("profile_ranges", "profile_branches")
    )
    builds = ranges.cogroup(branches, spark.sparkContext.defaultParallelism)
    profiles = sorted(
        builds.map(lambda build: write_profile(folder, build[0], *build[1])).collect()
    )
    write_lines(
        folder / "index.tsv", ("\t".join(map(str, row)) for row in [Profile._fields, *profiles])
    )
    return profiles


def make_derived_folder(output: Path, name: str) -> Path:
    """No one can enter it who cannot read every recording of the data set."""
    readers = 0o044
    for file in (output / "recordings").iterdir():
        readers &= file.stat().st_mode
    (output / name).mkdir(exist_ok=True)
    (output / name).chmod(0o700 | readers | readers >> 2)
    return output / name


def say(text: str) -> None:
    print(f"pebt: {text}", file=sys.stderr)


def run(spark: SparkSession, arguments: argparse.Namespace, traces: list[str]) -> int:
    output = arguments.output.resolve()
    output.mkdir(parents=True, exist_ok=True)
    skipped = export_all(spark, arguments.pebt, traces, output)
    reports = [f"{each.trace!r}: {each.problem}".replace(f"{each.trace}: ", "") for each in skipped]
    write_lines(output / "skipped.txt", reports)
    for report in reports:
        say(f"skipped {report}")
    say(f"exported {len(traces) - len(skipped)} of {len(traces)} traces to {output}")
    if len(skipped) == len(traces):
        return 1
    define_views(spark, output)
    profiles = write_profiles(spark, make_derived_folder(output, "profiles"))
    say(f"wrote the profiles of {len(profiles)} builds; {output}/profiles/index.tsv lists them")
    unknown = spark.table("ranges").where("build_id IS NULL OR addr_kind <> 'link'").count()
    if unknown:
        say(f"left out {unknown} ranges in code whose build-id or link addresses are not known")
    for view in arguments.save:
        folder = make_derived_folder(output, "answers") / view
        spark.table(view).write.mode("overwrite").parquet(f"file://{folder}")
    return STATUS_DAMAGED if skipped else 0


def main() -> int:
    questions = Path(__file__).with_name("questions.sql").read_text(encoding="utf-8")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", type=Path, help="the folder to search, with those below it")
    parser.add_argument("output", type=Path, help="the data set to make, or to add to")
    parser.add_argument("--pattern", default="*.pebt", help="of the traces (default %(default)s)")
    parser.add_argument("--pebt", default="pebt", help="the program, on the workers")
    parser.add_argument(
        "--save",
        nargs="+",
        default=[],
        metavar="VIEW",
        choices=re.findall(r"VIEW (\w+) AS", questions),
        help="save these of questions.sql as Parquet, in OUTPUT/answers",
    )
    arguments = parser.parse_args()
    traces = sorted(os.path.abspath(path) for path in arguments.traces.rglob(arguments.pattern))
    if not traces:
        say(f"{arguments.traces}: nothing there matches {arguments.pattern}")
        return 1
    spark = SparkSession.builder.appName("pebt").getOrCreate()
    try:
        spark.sparkContext.setLogLevel("WARN")
        return run(spark, arguments, traces)
    finally:
        spark.stop()


if __name__ == "__main__":
    sys.exit(main())
