/* What the compiler's stack protection calls for. GCC's own version starts CryptoAPI, which loads
 * user32.dll, and a program with that hears of a shutdown only through a window.
 */
#define _CRT_RAND_S
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

uintptr_t __stack_chk_guard = 0xFF0A0D00;

_Noreturn void __stack_chk_fail(void);

/* Its own frame must not be guarded, so it has no variable to take the address of. */
__attribute__((constructor)) static void choose_guard(void)
{
    static unsigned high, low;
    if (rand_s(&high) == 0 && rand_s(&low) == 0)
        __stack_chk_guard = (uintptr_t)((uint64_t)high << 32 | low);
}

void __stack_chk_fail(void)
{
    fputs("kymo: a buffer has overflowed\n", stderr);
    abort();
}

void __chk_fail(void)
{
    __stack_chk_fail();
}
