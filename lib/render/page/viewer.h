/* SPDX-License-Identifier: MIT */
/* Puts the files of viewer/ into a page. */
#ifndef RENDER_PAGE_VIEWER_H
#define RENDER_PAGE_VIEWER_H

#include "base/buffer.h"

/* The markup, the styles and the modules, with which a page begins. */
void viewer_put(struct buffer *out);

/* The script that starts the viewer. It comes last, so a page that was cut short never starts. */
void viewer_put_start(struct buffer *out);

#endif
