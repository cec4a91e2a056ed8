// Says that it is ready, and then how often the signal with its argument's number came.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static volatile sig_atomic_t count;
static void note(int signal) { count += !!signal; }

int main(int arguments, char **argument) {
    signal(atoi(argument[1]), note);
    if (arguments > 2) setpgid(0, 0);
    puts("ready");
    fflush(stdout);
    for (int waits = 0; !count && waits < 6000; waits++) usleep(10000);
    // A second one would follow soon.
    for (int waits = 0; waits < 15; waits++) usleep(10000);
    printf("%d\n", count);
}
