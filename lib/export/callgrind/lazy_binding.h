/* SPDX-License-Identifier: MIT */
/*
 * The first call through a PLT stub goes by way of the dynamic loader's resolver, which then jumps
 * to the function. An estimate would spread that function's cost over every stub.
 */
#ifndef EXPORT_CALLGRIND_LAZY_BINDING_H
#define EXPORT_CALLGRIND_LAZY_BINDING_H

#include "export/callgrind/profile.h"

/* Makes those jumps calls from their stubs, where it can tell which. False without memory. */
bool credit_lazy_calls_to_stubs(struct callgrind_profile *profile);

#endif
