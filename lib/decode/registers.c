/* SPDX-License-Identifier: MIT */
#include "decode/registers.h"

#include <stdio.h>
#include <string.h>

struct register_name register_name(const char *architecture, unsigned number)
{
	static const char *const names[REGISTER_R8] = { "ax", "bx", "cx", "dx",    "si", "di",
							"bp", "sp", "ip", "flags", "cs", "ss",
							"ds", "es", "fs", "gs" };
	struct register_name name = { .text = "" };

	if (!architecture || !strstr(architecture, "86"))
		return name;
	if (number < REGISTER_R8)
		snprintf(name.text, sizeof(name.text), "%s", names[number]);
	else if (number <= REGISTER_R15)
		snprintf(name.text, sizeof(name.text), "r%u", number - REGISTER_R8 + 8);
	else if (number >= REGISTER_XMM0 && number < 64)
		snprintf(name.text, sizeof(name.text), "xmm%u.%s", (number - REGISTER_XMM0) / 2,
			 number % 2 ? "high" : "low");
	return name;
}
