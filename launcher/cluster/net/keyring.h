/* The CURVE keys that say who may connect over TCP. A folder of keys holds coordinator.key, and a
 * pass NAME.key for each kind of peer that is admitted. docs/hosts.md has the format. */
#ifndef TAKT_KEYRING_H
#define TAKT_KEYRING_H

#include <glib.h>
#include <stdbool.h>

/* As bytes, and as Z85 text with its NUL. */
enum { RAW_KEY_SIZE = 32, KEY_SIZE = 41 };

#define DEFAULT_PASS "worker"

/* All that one side needs. In the coordinator's own, `coordinator` is its public key. */
typedef struct {
    char public_key[KEY_SIZE];
    char secret_key[KEY_SIZE];
    char coordinator[KEY_SIZE];
} Pass;

typedef struct {
    char *folder; /* NULL if the keys are only in memory */
    Pass coordinator;
    GHashTable *admitted; /* the names of the passes, by public key */
} Keyring;

/* `folder` may be NULL for the user's own. Where it has no coordinator.key, makes that and the
 * default pass. */
Keyring *keyring_open(const char *folder, GError **error);
/* Keys for one run, which never touch a disk. Only `pass` is admitted. */
Keyring *keyring_new_temporary(Pass *pass);
void keyring_free(Keyring *keyring);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Keyring, keyring_free)

/* Makes the pass NAME.key, unless it is there. */
bool keyring_admit(Keyring *keyring, const char *name, GError **error);

/* `place` is a pass, a folder with the default pass, "-" for standard input, or NULL for the
 * user's own folder. */
bool pass_read(const char *place, Pass *pass, GError **error);
/* As in its file. The caller frees it. */
char *pass_to_text(const Pass *pass);
/* Makes a socket a CURVE client. Call it before connecting. */
void pass_present(const Pass *pass, void *socket);

#endif
