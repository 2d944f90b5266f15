#include "harness/base/process.h"

#include "harness/base/text.h"

#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static char *contents_of(int file) {
    const off_t bytes = greater(lseek(file, 0, SEEK_END), 0);
    char *text = resize(NULL, bytes + 1, 1);
    text[greater(pread(file, text, bytes, 0), 0)] = '\0';
    return text;
}

// The three streams are files in memory, which unlike pipes cannot fill up and deadlock.
transcript run_program(const char *const *arguments, const char *input) {
    int streams[3];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++) {
        streams[i] = memfd_create("stream", MFD_CLOEXEC);
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    }
    transcript result = {.status = PROGRAM_NOT_FOUND};
    pid_t child = 0;
    int status = 0;
    if ((!input || pwrite(streams[0], input, strlen(input), 0) == (ssize_t)strlen(input)) &&
        posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ) ==
            0 &&
        waitpid(child, &status, 0) == child)
        result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    result.output = contents_of(streams[1]);
    result.errors = contents_of(streams[2]);
    posix_spawn_file_actions_destroy(&actions);
    for (int i = 0; i < 3; i++)
        close(streams[i]);
    return result;
}

void free_transcript(transcript *freed) {
    free(freed->output);
    free(freed->errors);
}
