/* The runtime as one block of position-independent code, with no variables of its own. */
ENTRY(annex)
SECTIONS
{
	. = 0;
	.text : { *(.text.first) *(.text .text.*) *(.rodata .rodata.*) }
	image_end = .;
	.data : { *(.data .data.* .bss .bss.* COMMON) }
	/DISCARD/ : { *(.note .note.* .comment .eh_frame .eh_frame_hdr) }
	ASSERT(SIZEOF(.data) == 0, "the runtime's variables belong in struct process")
	ASSERT(image_end <= image_limit, "the image must end before PROCESS_PLACE")
}
