/* SPDX-License-Identifier: MIT */
/* What the commands that read traces share. */
#ifndef TOOLS_READING_H
#define TOOLS_READING_H

#include "import/inputs.h"
#include "options.h"

/* Gets ready to read the operands, or the default trace. */
struct inputs inputs_from(const struct options *options);

/* The exit status of a command that has done its work on these inputs. */
int status_after(const struct inputs *inputs);

#endif
