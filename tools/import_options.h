/* SPDX-License-Identifier: MIT */
/* The options that describe a raw buffer. */
#ifndef TOOLS_IMPORT_OPTIONS_H
#define TOOLS_IMPORT_OPTIONS_H

#include "import/raw.h"
#include "options.h"

/* Gives STATUS_SUCCESS, or says what is wrong and gives STATUS_USAGE. */
int raw_options_from(const struct options *options, struct raw_options *raw);

#endif
