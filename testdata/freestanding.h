// freestanding.h: starts and ends an x86-64 program that has no C library, so that its binary holds only our own code
// and its recording needs no other file.
#pragma once

#define KEEP __attribute__((noipa))

int main(void);

__asm__(
    ".text\n"
    ".globl _start\n"
    ".type _start, @function\n"
    "_start:\n"
    ".cfi_startproc\n"
    ".cfi_undefined rip\n"
    "  xor %ebp, %ebp\n"
    "  call main\n"
    "  mov %eax, %edi\n"
    "  mov $60, %eax\n"
    "  syscall\n"
    ".cfi_endproc\n"
    ".size _start, . - _start\n");
