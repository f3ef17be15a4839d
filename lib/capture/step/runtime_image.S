/* SPDX-License-Identifier: MIT */
/* The runtime, which is linked apart, as bytes to copy into a process. */
	.section .rodata
	.globl runtime_image, runtime_image_end
runtime_image:
	.incbin "lib/capture/step/runtime.bin"
runtime_image_end:

	.section .note.GNU-stack, "", @progbits
