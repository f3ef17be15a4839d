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
#define THREAD_RESUMED_R11 144
#define THREAD_TRAIL 152
#define THREAD_TARGET 160
#define THREAD_SELF 168
#define THREAD_HELD 176
#define THREAD_RELEASING 184
#define THREAD_SIGNAL_STACK 192
#define THREAD_SIGNAL_STACK_SIZE 200
#define THREAD_ARITHMETIC_FLAGS 208
#define THREAD_EXIT 212
#define THREAD_SYSCALL_NEXT 216
#define THREAD_SYSCALL_RETURN 224
#define THREAD_SEQUENCE_FIELD 232
#define THREAD_PUT_OFF 240
#define THREAD_IS_PARKED 248
#define THREAD_IS_GONE 249
#define THREAD_IS_GOING 250
#define THREAD_SYSCALL_FILTER 251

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
#define ENTRY_EXIT 6
#define ENTRY_FLAGS_EXIT 12 /* RAX is spilled, and has the flags */
#define ENTRY_FRAME_EXIT 18 /* RCX and RDX are spilled too */
#define ENTRY_FATAL 24      /* no code: it is the restorer of the actions that stand for defaults */
#define ENTRY_SYSCALL 32
#define ENTRY_SIGNAL 160

/* The first parts of an annex, and its size. */
#define PROCESS_PLACE 0xe000
#define CONTROL_PLACE 0xf000
#define ANNEX_SIZE 0x38000000

/* In place of an exit's number. */
#define SIGNAL_EXIT 0

#endif
