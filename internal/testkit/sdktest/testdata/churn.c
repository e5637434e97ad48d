/* Connects and closes many times, 50 clients at once, and holds the process's resources against those after the first 100. */
#include "play.h"

#include <dirent.h>

enum { AT_ONCE = 50, WARM_UP = 100 };

typedef struct { long files, threads, resident_kb; } usage;

static long entries_in(const char *path) {
    long count = -2;
    DIR *folder = opendir(path);
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

static usage measure(void) {
    long pages;
    for (int i = 0; i < 100; i++) rest(); /* Go closes an HTTP connection in the background */
    FILE *memory = fopen("/proc/self/statm", "r");
    CHECK(fscanf(memory, "%*d %ld", &pages) == 1);
    fclose(memory);
    return (usage){entries_in("/proc/self/fd"), entries_in("/proc/self/task"), pages * 4};
}

static void play_and_close(const char *url) {
    retick_client clients[AT_ONCE];
    retick_options options = options_for(url);
    for (int i = 0; i < AT_ONCE; i++) OK(retick_connect(&options, &clients[i]));
    for (int open = AT_ONCE; open > 0; rest()) {
        for (int i = 0; i < AT_ONCE; i++) {
            const retick_frame *frame;
            if (!clients[i]) continue;
            OK(retick_update(clients[i], &frame));
            if (frame->status == RETICK_CONNECTING) continue;
            OK(retick_close(clients[i]));
            clients[i] = 0;
            open--;
        }
    }
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    int rounds = atoi(argv[2]);
    for (int done = 0; done < WARM_UP; done += AT_ONCE) play_and_close(argv[1]);
    usage before = measure();
    for (int done = 0; done < rounds; done += AT_ONCE) play_and_close(argv[1]);
    usage after = measure();
    printf("over %d rounds: files %ld to %ld, threads %ld to %ld, resident %ld to %ld kB\n", rounds, before.files,
           after.files, before.threads, after.threads, before.resident_kb, after.resident_kb);
    CHECK(after.files <= before.files);
    /* Go's scheduler and collector make these two vary. One thread or one client's memory for each round would be far more. */
    CHECK(after.threads < before.threads + AT_ONCE);
    CHECK(after.resident_kb < before.resident_kb + 32 * 1024);
    return 0;
}
