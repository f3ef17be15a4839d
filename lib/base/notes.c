/* SPDX-License-Identifier: MIT */
#include "base/notes.h"

#include <stdarg.h>
#include <stdio.h>

void note(const struct notes *notes, const char *format, ...)
{
	char text[2048];
	va_list arguments;

	if (!notes || !notes->show)
		return;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	notes->show(notes->context, text);
}
