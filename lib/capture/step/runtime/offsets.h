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
#define THREAD_SYSCALL_NEXT 200
#define THREAD_SYSCALL_RETURN 208
#define THREAD_SEQUENCE_FIELD 216
#define THREAD_PUT_OFF 224
#define THREAD_IS_PARKED 232
#define THREAD_IS_GONE 233
#define THREAD_IS_GOING 234
#define THREAD_SYSCALL_FILTER 235

/* In struct signal_frame. */
#define FRAME_CONTEXT 8
#define FRAME_RSP 168
#define FRAME_RIP 176

/* In struct process. */
#define PROCESS_IS_LEAVING 0
#define PROCESS_EXTENT 4
#define PROCESS_HANDLERS 8

/* The image starts with the routines that the translator and the injector name. */
#define ENTRY_THREAD 0
#define ENTRY_EXIT 8
#define ENTRY_SPILLED_EXIT 16
#define ENTRY_FATAL 24 /* no code: it is the restorer of the actions that stand for defaults */
#define ENTRY_SYSCALL 32
#define ENTRY_SIGNAL 160

/* The first parts of a region, and its size. */
#define PROCESS_PLACE 0xe000
#define CONTROL_PLACE 0xf000
#define REGION_SIZE 0x28000000

/* In place of an exit's number. */
#define SIGNAL_EXIT 0

#endif
