// Loads a plugin that asks for an address between this program's code and its data, and calls it.
#include <dlfcn.h>
#include <stdio.h>
#include <sys/mman.h>

char data = 1;

int main(int count, char **arguments) {
    // The kernel maps nothing there, but qemu does.
    munmap((void *)PLUGIN, 1 << 24);
    double (*compute)(void) = dlsym(dlopen(arguments[count - 1], RTLD_NOW), "compute");
    int is_between = (char *)main < (char *)compute && (char *)compute < &data;
    printf("%g %s\n", compute(), is_between ? "between" : "elsewhere");
}
