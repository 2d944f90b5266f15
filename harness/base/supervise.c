#include "harness/base/supervise.h"

#include "harness/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const int ENDING_SIGNALS[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT, SIGPIPE,
                                     SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGXFSZ};
static volatile sig_atomic_t caught_signal;

static void note_signal(int number) {
    caught_signal = number;
}

void catch_interruptions(void) {
    for (size_t i = 0; i < COUNT_OF(ENDING_SIGNALS); i++) {
        struct sigaction before;
        sigaction(ENDING_SIGNALS[i], NULL, &before);
        if (before.sa_handler != SIG_IGN) // as under nohup
            sigaction(ENDING_SIGNALS[i],
                      &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART}, NULL);
    }
}

int interruption(void) {
    return caught_signal;
}

// A message is the result, and then one byte that says whether the worker goes on.
static void work_from(const workload *load, size_t job, int pipe_end, char *message) {
    for (bool healthy = true; healthy && job < load->jobs; job++) {
        memset(message, 0, load->result_bytes);
        healthy = load->work(load->state, job, message);
        message[load->result_bytes] = (char)healthy;
        if (write(pipe_end, message, load->result_bytes + 1) != (ssize_t)load->result_bytes + 1)
            return;
    }
}

typedef enum receipt { RECEIVED, WORKER_GONE, TIMED_OUT, INTERRUPTED } receipt;

static receipt receive(const workload *load, int pipe_end, char *message) {
    enum { TICK_MS = 100 };
    size_t received = 0;
    for (int ticks = 0; ticks < load->patience_seconds * (1000 / TICK_MS); ticks++) {
        if (poll(&(struct pollfd){.fd = pipe_end, .events = POLLIN}, 1, TICK_MS) > 0) {
            const ssize_t got =
                read(pipe_end, message + received, load->result_bytes + 1 - received);
            received += got > 0 ? got : 0;
            if (received > load->result_bytes)
                return RECEIVED;
            if (got == 0 && !caught_signal)
                return WORKER_GONE;
        }
        if (caught_signal)
            return INTERRUPTED;
        if (load->tick)
            load->tick(load->state);
    }
    return TIMED_OUT;
}

// Collects from one worker until it ends. Returns the next job to run.
static size_t follow(const workload *load, size_t job, pid_t worker, int pipe_end, char *message) {
    receipt got = RECEIVED;
    while (job < load->jobs && (got = receive(load, pipe_end, message)) == RECEIVED) {
        const bool go_on = load->collect(load->state, job, message, NULL, false) && !caught_signal;
        job = go_on ? job + 1 : load->jobs;
        if (!message[load->result_bytes])
            break;
    }
    int status = 0;
    kill(worker, SIGKILL);
    waitpid(worker, &status, 0);
    if (got == RECEIVED || got == INTERRUPTED)
        return job;

    char lost[96];
    if (got == TIMED_OUT)
        FORMAT(lost, "no answer after %d s", load->patience_seconds);
    else
        FORMAT(lost, "its process ended: %s",
               WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "exit");
    memset(message, 0, load->result_bytes);
    return load->collect(load->state, job, message, lost, got == TIMED_OUT) ? job + 1 : load->jobs;
}

bool supervise(const workload *load, failure *why) {
    char *message = resize(NULL, load->result_bytes + 1, 1);
    const pid_t supervisor = getpid();
    size_t job = 0;
    int ends[2];
    while (job < load->jobs && !caught_signal && pipe2(ends, O_CLOEXEC) == 0) {
        fflush(NULL);
        const pid_t worker = fork();
        if (worker == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            if (getppid() == supervisor)
                work_from(load, job, ends[1], message);
            _exit(0);
        }
        close(ends[1]);
        if (worker > 0)
            job = follow(load, job, worker, ends[0], message);
        close(ends[0]);
        if (worker < 0)
            break;
    }
    free(message);
    return job == load->jobs || caught_signal ||
           fail(why, EXIT_NOTHING_RAN, "cannot start a worker process: %s", strerror(errno));
}
