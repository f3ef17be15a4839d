/* SPDX-License-Identifier: MIT */
/* How libpebt reports failure. It never prints and never exits. */
#ifndef INCLUDE_PEBT_ERROR_H
#define INCLUDE_PEBT_ERROR_H

#include <pebt/version.h>

/** Functions return these negated. The numbers never change. */
enum pebt_errcode {
	PEBT_EIO = 1,          /* the system refused an operation */
	PEBT_ENOMEM = 2,       /* out of memory */
	PEBT_EINVAL = 3,       /* the caller passed something invalid */
	PEBT_EFORMAT = 4,      /* the input is empty, or another kind of file */
	PEBT_EVERSION = 5,     /* the input needs a newer libpebt */
	PEBT_ETRUNCATED = 6,   /* the input stops early */
	PEBT_ECORRUPT = 7,     /* part of the input is damaged */
	PEBT_EUNSUPPORTED = 8, /* this machine or this build cannot do it */
	PEBT_ELIMIT = 9,       /* the input claims far more than a real one of its size holds */
};

/**
 * struct pebt_error - A failure, for programs and for people.
 * @code: what kind of failure.
 * @text: names the file, the place and the cause. It may quote bytes from the input.
 *
 * Every function that takes one accepts NULL instead.
 */
struct pebt_error {
	enum pebt_errcode code;
	char text[1020];
};

#endif
