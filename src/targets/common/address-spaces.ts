/** Of clang's `__ptr32 __sptr` pointers, on x86 and AArch64. */
export const SIGNED_32_BIT_SPACE = 270;
