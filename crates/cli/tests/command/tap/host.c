// Follows its arguments: a path is opened (into the global scope after a +), a name is called in
// every plugin so far, and - closes them all.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int count, char **arguments) {
    void *handles[count];
    int open = 0;
    for (char **step = arguments + 1; *step; step++) {
        int global = **step == '+';
        if (strchr(*step, '/')) {
            handles[open] = dlopen(*step + global, RTLD_NOW | (global ? RTLD_GLOBAL : RTLD_LOCAL));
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
