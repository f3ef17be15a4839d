/* SPDX-License-Identifier: MIT */
/* Writes gzip, through zlib. */
#ifndef BASE_GZIP_H
#define BASE_GZIP_H

#include "base/buffer.h"

/* Appends the compressed bytes. */
void put_gzipped(struct buffer *out, const struct buffer *bytes);

#endif
