/* SPDX-License-Identifier: MIT */
/*
 * The offsets and constants that entry.S shares with C. Static assertions check them against the
 * structs.
 */
#ifndef CAPTURE_STEP_RUNTIME_OFFSETS_H
#define CAPTURE_STEP_RUNTIME_OFFSETS_H

/* In struct thread, which starts with the registers. */
#define THREAD_FLAGS 128
#define THREAD_RESUME 136
#define THREAD_TARGET 144
#define THREAD_SELF 152
#define THREAD_HELD 160
#define THREAD_RELEASING 168
#define THREAD_SIGNAL_STACK 176
#define THREAD_SIGNAL_STACK_SIZE 184
#define THREAD_ARITHMETIC_FLAGS 192
#define THREAD_EXIT 196

/* In struct signal_frame. */
#define FRAME_RSP 168
#define FRAME_RIP 176

/* In struct process, which lies right after the image. */
#define PROCESS_IS_LEAVING 0
#define PROCESS_HANDLERS 8

/* The image starts with jumps to the routines that the translator and the injector name. */
#define ENTRY_THREAD 0
#define ENTRY_EXIT 8
#define ENTRY_SPILLED_EXIT 16
#define ENTRY_SIGNAL 32

#define IMAGE_SIZE 0x10000
#define REGION_SIZE 0x28000000

/* In place of an exit's number. */
#define SIGNAL_EXIT 0

#endif
