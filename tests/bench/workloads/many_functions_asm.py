"""Print x86-64 assembly like that of many_functions.py under -pg. A compiler would take minutes over 300,000."""

import random
import sys

count = int(sys.argv[1])
pick = random.Random(1).randrange
print('.section .note.GNU-stack,"",@progbits\n.text')
for n in range(count):
    callees = [min(count - 1, n + 1 + pick(200)) for _ in range(2)]
    if pick(50) == 0:
        callees.append(max(0, n - pick(100)))
    print(f".p2align 4\n.type f{n}, @function\nf{n}: push %rbp; mov %rsp, %rbp; call *mcount@GOTPCREL(%rip)")
    print(f"push %rdi; push %rdi; mov ${1 + pick(600)}, %ecx; 1: dec %ecx; jnz 1b; test %edi, %edi; jz 2f")
    for callee in callees:
        print(f"mov (%rsp), %edi; dec %edi; .p2align 4; call f{callee}")
    # glibc allows 3 arcs per 100 bytes of code, and 2^20 in all.
    print(f"2: leave; ret; .skip 120, 0x90\n.size f{n}, . - f{n}")
print(".globl main\n.type main, @function\nmain: push %rbp; mov %rsp, %rbp; push %rbx; push %rbx; xor %ebx, %ebx")
print(f"1: lea all(%rip), %rax; mov $3, %edi; call *(%rax, %rbx, 8); inc %ebx; cmp ${count}, %ebx; jb 1b")
print("pop %rbx; xor %eax, %eax; leave; ret\n.size main, . - main\n.data\nall:")
for n in range(count):
    print(f".quad f{n}")
