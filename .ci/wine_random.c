/* Stands in for bcryptprimitives.dll, which Rust's standard library needs. Windows has it, but Wine 8 does not. */
#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T count) {
    return RtlGenRandom(bytes, (ULONG)count);
}
