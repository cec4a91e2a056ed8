// What the C clients share. Each is run as `client LIBRARY CASE`.
#define _GNU_SOURCE
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#define dlopen(path, flags) LoadLibraryA(path)
#define dlsym(library, name) (void *)GetProcAddress(library, name)
#define dlerror() "no such library or name"
#else
#include <dlfcn.h>
#endif

#define CHECK(ok) ((ok) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #ok), _exit(1)))
#define CASE(name) if (!strcmp(argv[2], #name)) return name(), 0

enum { ROW = 101, COL = 102, NO = 111, TRANS = 112, CONJ = 113, SKIPPED = 77 };

#define CBLAS(T, I) void (*)(int, int, int, I, I, I, T, const T *, I, const T *, I, T, T *, I)
#define FORTRAN(T, I) \
    void (*)(const char *, const char *, I *, I *, I *, T *, const T *, I *, const T *, I *, T *, T *, I *)

static const char *path;
static void *library;

static void *symbol(const char *name) {
    library = dlopen(path, RTLD_NOW);
    void *found = library ? dlsym(library, name) : 0;
    if (!found) fprintf(stderr, "%s\n", dlerror()), _exit(1);
    return found;
}
