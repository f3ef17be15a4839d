/* SPDX-License-Identifier: MIT */
/* For a process that the recorder has forked to help it, and that will not exec. */
#ifndef CAPTURE_SYSTEM_OWN_PROCESS_H
#define CAPTURE_SYSTEM_OWN_PROCESS_H

/* Replaces both its name and its command line, as ps and pkill see them. Its argv is lost. */
void own_process_rename(const char *name);

/* So that it holds no pipe or terminal open that others are waiting on. */
void own_process_close_files_but(int kept);

#endif
