MEMORY {
  flash (rx) : ORIGIN = 0x00000000, LENGTH = 4M
  ram (rw) : ORIGIN = 0x20000000, LENGTH = 4M
}
ENTRY(reset)
stack_top = ORIGIN(ram) + LENGTH(ram);

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > flash
  .data : { *(.data*) } > ram
  .bss : { *(.bss*) } > ram
  /DISCARD/ : { *(.ARM.exidx*) }
}
