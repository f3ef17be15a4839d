/* SPDX-License-Identifier: MIT */
/* What the commands that record a program share. */
#ifndef CLI_RECORDING_H
#define CLI_RECORDING_H

#include "capture/recorder/recorder.h"
#include "cli/writing.h"

extern const struct option_spec within_option, model_sizes_option;

#define ISA_CHOICES CHOICES([ISA_NATIVE] = "native", [ISA_V2] = "x86-64-v2", [ISA_V3] = "x86-64-v3")

#define RECORDING_OPTIONS                                                                          \
	&label_option, &no_commit_option, &level_option, &embed_option, &binary_option,            \
		&sysroot_option

/* Checks the shared options, and reads --model-sizes. Gives STATUS_SUCCESS or STATUS_USAGE. */
int check_recording(const struct options *options, struct model_sizes *sizes);

/* Completes the recorder from the shared options, runs it, and gives the exit status. */
int run_recorder(const struct options *options, struct recorder *recorder);

#endif
