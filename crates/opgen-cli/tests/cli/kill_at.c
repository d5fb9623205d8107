// Preloaded into a program, kills it just before its KILL_AT-th rename or removal.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>

static void count(void) {
    static int calls;
    if (++calls == atoi(getenv("KILL_AT"))) {
        raise(SIGKILL);
    }
}

int rename(const char* from, const char* to) {
    count();
    return ((int (*)(const char*, const char*))dlsym(RTLD_NEXT, "rename"))(from, to);
}

int unlink(const char* path) {
    count();
    return ((int (*)(const char*))dlsym(RTLD_NEXT, "unlink"))(path);
}
