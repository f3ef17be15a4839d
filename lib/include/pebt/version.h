/* SPDX-License-Identifier: MIT */
/* The release that these headers belong to. */
#ifndef INCLUDE_PEBT_VERSION_H
#define INCLUDE_PEBT_VERSION_H

#define PEBT_VERSION_MAJOR 0
#define PEBT_VERSION_MINOR 3
#define PEBT_VERSION_PATCH 0

#endif
