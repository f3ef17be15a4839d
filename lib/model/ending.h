/* SPDX-License-Identifier: MIT */
/* How a recording ended, in words. */
#ifndef MODEL_ENDING_H
#define MODEL_ENDING_H

#include <pebt/recording.h>

struct ending_text {
	char text[64];
};

/* Such as "the command exited with status 0". It is empty if the ending is not known. */
struct ending_text ending_text(const struct pebt_recording *recording);

/* One word, or NULL. */
const char *ending_name(const struct pebt_recording *recording);

#endif
