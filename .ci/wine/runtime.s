# The three symbols of Microsoft's runtime that Rust's standard library needs and MinGW lacks.

        .text
        .globl __chkstk, ___chkstk_ms
# Touches each page of a new stack frame of %rax bytes, so that the stack grows by one page at a time.
__chkstk:
___chkstk_ms:
        push %rcx
        xor %ecx, %ecx
1:      sub $4096, %rcx
        test %eax, 16(%rsp, %rcx)
        add %rax, %rcx
        js 2f
        sub %rax, %rcx
        jmp 1b
2:      pop %rcx
        ret

        .data
        .globl _fltused, "??_7type_info@@6B@"
_fltused:
"??_7type_info@@6B@":
        .quad 0
