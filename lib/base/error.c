/* SPDX-License-Identifier: MIT */
#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append_cause(struct pebt_error *err, const char *cause)
{
	size_t used = strlen(err->text);

	snprintf(err->text + used, sizeof(err->text) - used, ": %.*s",
		 (int)(sizeof(err->text) - sizeof(": ")), cause);
}

void error_format(struct pebt_error *err, enum pebt_errcode code, const char *format, ...)
{
	va_list arguments;

	if (!err)
		return;
	err->code = code;
	va_start(arguments, format);
	vsnprintf(err->text, sizeof(err->text), format, arguments);
	va_end(arguments);
}

void error_format_errno(struct pebt_error *err, const char *format, ...)
{
	int number = errno;
	va_list arguments;

	if (!err)
		return;
	err->code = PEBT_EIO;
	va_start(arguments, format);
	vsnprintf(err->text, sizeof(err->text), format, arguments);
	va_end(arguments);
	append_cause(err, strerror(number));
	errno = number;
}

void error_add_context(struct pebt_error *err, const char *format, ...)
{
	struct pebt_error inner;
	va_list arguments;

	if (!err)
		return;
	inner = *err;
	va_start(arguments, format);
	vsnprintf(err->text, sizeof(err->text), format, arguments);
	va_end(arguments);
	append_cause(err, inner.text);
}
