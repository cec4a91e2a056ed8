/* Lets a test under Wine use MinGW's compilers, which are Linux programs. Wine can start one for any
 * program, but only its own entry point waits for the status. .ci/cross builds this as cc.exe and c++.exe. */
#include <string.h>
#include <windows.h>

#define LOOK_UP(module, name) (void *)GetProcAddress(GetModuleHandleA(module), name)

int main(int count, char **arguments) {
    char *(*unix_path)(const wchar_t *) = LOOK_UP("kernel32", "wine_get_unix_file_name");
    int (*spawn)(char **, int wait) = LOOK_UP("ntdll", "__wine_unix_spawnvp");
    arguments[0] = COMPILER;
    for (int index = 1; index < count; index++) {
        wchar_t path[4096];
        if (!strchr(arguments[index], '\\')) continue;
        MultiByteToWideChar(CP_ACP, 0, arguments[index], -1, path, ARRAYSIZE(path));
        if (!(arguments[index] = unix_path(path))) return 2;
    }
    return spawn(arguments, 1);
}
