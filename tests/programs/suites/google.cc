// SPDX-License-Identifier: MIT
// A stock suite of Google Benchmark. One iteration of each benchmark calls work() a known number of
// times, and nothing that the harness would not time calls anything but untimed().
#include <benchmark/benchmark.h>

#ifndef PASSES
#define PASSES 1
#endif

static volatile long sink;

extern "C" __attribute__((noipa)) void work()
{
	for (int i = 0; i < 100; i++)
		benchmark::DoNotOptimize(i);
}

extern "C" __attribute__((noipa)) void untimed()
{
	sink = 1;
}

static void Sized(benchmark::State &state)
{
	untimed();
	for (auto _ : state)
		for (int i = 0; i < state.range(0); i++)
			work();
	untimed();
}
BENCHMARK(Sized)->Arg(2)->Arg(300);

static void Paused(benchmark::State &state)
{
	for (auto _ : state) {
		state.PauseTiming();
		untimed();
		state.ResumeTiming();
		work();
	}
}
BENCHMARK(Paused)->Iterations(7);

static void Threaded(benchmark::State &state)
{
	untimed();
	for (auto _ : state)
		work();
	untimed();
}
BENCHMARK(Threaded)->Threads(3);

static void Batched(benchmark::State &state)
{
	while (state.KeepRunningBatch(5))
		for (int i = 0; i < 5; i++)
			work();
}
BENCHMARK(Batched);

static void ByTheClock(benchmark::State &state)
{
	for (auto _ : state)
		for (int i = 0; i < PASSES; i++)
			work();
}
BENCHMARK(ByTheClock)->MinTime(0.01);

static void Skipped(benchmark::State &state)
{
	state.SkipWithError("not today");
	for (auto _ : state)
		work();
}
BENCHMARK(Skipped);

BENCHMARK_MAIN();
