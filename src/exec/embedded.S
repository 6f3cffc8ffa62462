// The bytes of the recorder's shared library, whose path the build gives as RECORDER.
  .section .rodata
  .globl gpubench_recorder, gpubench_recorder_bytes
  .hidden gpubench_recorder, gpubench_recorder_bytes
gpubench_recorder:
  .incbin RECORDER
.Lend:
  .balign 8
gpubench_recorder_bytes:
  .quad .Lend - gpubench_recorder

  .section .note.GNU-stack, "", %progbits
