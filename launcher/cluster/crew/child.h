/* A worker as a process: how it is born, how it shows that it lives, and how it ends. */
#ifndef TAKT_CREW_CHILD_H
#define TAKT_CREW_CHILD_H

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdnoreturn.h>
#include <sys/types.h>

enum { LAST_WORDS_SIZE = 512 };

/* Written by the child, in memory that it shares with those who watch it. */
typedef struct {
    atomic_bool probed; /* until the child answers */
    char last_words[LAST_WORDS_SIZE];
} Vitals;

typedef void Describe(void *context, char *text, size_t size);

/* Zeroed memory that stays shared across forks, or NULL. munmap frees it. */
void *shared_memory_new(size_t size);

/* As fork. The child dies with its parent, and leaves the terminal's signals to others. */
pid_t child_fork(Vitals *vitals);
void child_on_crash(Describe *describe, void *context);
/* Runs none of the exit handlers that the child inherited. */
noreturn void child_exit(int status);

/* Asks the child to show that it runs. True if it has not answered the last time either, and is
 * not merely waiting for a processor. */
bool child_seems_frozen(pid_t pid, Vitals *vitals);
/* Such as "was killed by signal 9 (Killed)", from waitpid's status. The caller frees it. */
char *child_fate(int status);

/* For a parent that waits with sigwait: blocks SIGCHLD, SIGINT and SIGTERM, and returns that set.
 * `before` gets the earlier mask, and may be NULL. */
sigset_t child_block_signals(sigset_t *before);

#endif
