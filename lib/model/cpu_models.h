/* SPDX-License-Identifier: MIT */
/* What Intel's CPU models are known to have, for recordings that do not say. */
#ifndef MODEL_CPU_MODELS_H
#define MODEL_CPU_MODELS_H

#include <pebt/recording.h>
#include <stdbool.h>

/* Fills in the PEBS and LBR facts that are unknown, and marks them as inferred. */
void cpu_infer_facts(struct pebt_cpu *cpu);

/* Whether it is known not to measure that latency. False for a CPU that is not known. */
bool cpu_lacks_instruction_latency(const struct pebt_cpu *cpu);
bool cpu_lacks_retire_latency(const struct pebt_cpu *cpu);

#endif
