/* Lets a program under qemu-aarch64 start other AArch64 programs, with no binfmt_misc and no change
 * to the program. .ci/cross preloads it, and it passes itself on.
 *
 * An AArch64 file is run through qemu. A system command that has a namesake in ROOT/tools is
 * replaced by it, so `sh` is emulated too and `cc` is the cross compiler. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SELF ROOT "/emulated_exec.so"
enum { MOST_WORDS = 1024 };

/* This is always last in LD_PRELOAD. The program sees the variable as it would be without it. */
__attribute__((constructor)) static void leave_preload(void) {
    char *list = getenv("LD_PRELOAD"), *last = list ? strrchr(list, ':') : NULL;
    if (last) *last = 0;
    else unsetenv("LD_PRELOAD");
}

/* qemu 7.2 passes on to the next program only those ignored signals that this one asked for. */
__attribute__((constructor)) static void keep_ignoring(void) {
    struct sigaction action;
    for (int number = 1; number < 32; number++)
        if (!sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN) signal(number, SIG_IGN);
}

/* What to run instead. It is on the stack, since a forked child may not allocate. */
struct launch {
    char file[PATH_MAX], preload[PATH_MAX];
    char *path, *argv[MOST_WORDS], *envp[MOST_WORDS];
};

static int is_aarch64(const char *path) {
    Elf64_Ehdr header = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return 0;
    int is_whole = read(file, &header, sizeof header) == sizeof header;
    close(file);
    return is_whole && !memcmp(header.e_ident, ELFMAG, SELFMAG) && header.e_machine == EM_AARCH64;
}

/* Finds the file as execvp would, and returns an errno. qemu's posix_spawn cannot report one. */
static int find(char *file, const char *name) {
    int has_folder = strchr(name, '/') != NULL;
    if (!has_folder || !strncmp(name, "/bin/", 5) || !strncmp(name, "/usr/bin/", 9)) {
        snprintf(file, PATH_MAX, ROOT "/tools/%s", basename(name));
        if (!access(file, X_OK)) return 0;
    }
    if (has_folder) {
        snprintf(file, PATH_MAX, "%s", name);
        return access(file, X_OK) ? errno : 0;
    }
    for (const char *rest = getenv("PATH") ?: "/usr/bin:/bin"; *rest; rest += *rest == ':') {
        int length = (int)strcspn(rest, ":");
        snprintf(file, PATH_MAX, "%.*s/%s", length, rest, name);
        if (!access(file, X_OK)) return 0;
        rest += length;
    }
    return ENOENT;
}

static int plan(struct launch *it, const char *name, char *const argv[], char *const envp[]) {
    int error = find(it->file, name);
    if (error) return error;
    int args = 0, variables = 0;
    strcpy(it->preload, "LD_PRELOAD=" SELF);
    for (; *envp; envp++) {
        if (variables > MOST_WORDS - 2) return E2BIG;
        /* The host's loader would complain of libraries that are not for it. */
        if (strncmp(*envp, "LD_PRELOAD=", 11)) it->envp[variables++] = *envp;
        else snprintf(it->preload, PATH_MAX, "%s:" SELF, *envp);
    }
    it->path = it->file;
    it->argv[args++] = argv[0];
    if (is_aarch64(it->file)) {
        /* qemu takes its other options from the environment. */
        char *options[] = {"-E", it->preload, "-0", argv[0], it->file};
        for (; args <= 5; args++) it->argv[args] = options[args - 1];
        it->path = "/usr/bin/qemu-aarch64";
    }
    while (*++argv) {
        if (args > MOST_WORDS - 2) return E2BIG;
        it->argv[args++] = *argv;
    }
    it->argv[args] = it->envp[variables] = NULL;
    return 0;
}

int execve(const char *name, char *const argv[], char *const envp[]) {
    struct launch it;
    errno = plan(&it, name, argv, envp);
    return errno ? -1 : (int)syscall(SYS_execve, it.path, it.argv, it.envp);
}

int execv(const char *name, char *const argv[]) { return execve(name, argv, environ); }

int execvp(const char *name, char *const argv[]) { return execve(name, argv, environ); }

int posix_spawnp(pid_t *pid, const char *name, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const argv[], char *const envp[]) {
    struct launch it;
    __typeof__(posix_spawn) *spawn = dlsym(RTLD_NEXT, "posix_spawn");
    return plan(&it, name, argv, envp) ?: spawn(pid, it.path, actions, attributes, it.argv, it.envp);
}
