// Follows its arguments: a path is opened (into the global scope after a +, and preferring its own
// libraries after a !), a name is called in every plugin so far, and - closes them all.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int count, char **arguments) {
    void *handles[count];
    int open = 0;
    for (char **step = arguments + 1; *step; step++) {
        int scope = **step == '+' ? RTLD_GLOBAL : **step == '!' ? RTLD_DEEPBIND : 0;
        if (strchr(*step, '/')) {
            handles[open] = dlopen(*step + !!scope, RTLD_NOW | scope);
            if (!handles[open++]) return puts(dlerror()), 1;
        } else if (**step == '-') {
            while (open) dlclose(handles[--open]);
        } else {
            for (int i = 0; i < open; i++) {
                double (*function)(void) = dlsym(handles[i], *step);
                if (function) printf("%g ", function());
            }
        }
    }
}
