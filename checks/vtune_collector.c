// Stands in for VTune's collector: prints each event with the kernel's name and first bytes.
#include <stdio.h>

struct method {
    unsigned id;
    const char *name;
    const unsigned char *code;
    unsigned bytes;
};

unsigned Initialize(void) { return 1; }

unsigned NotifyEvent(unsigned event, const struct method *it) {
    if (it) printf("event %u %s %u %02x%02x\n", event, it->name, it->bytes, it->code[0], it->code[1]);
    return 1;
}
