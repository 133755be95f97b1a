#include "cluster/net/keyring.h"

#include "error.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>
#include <zmq.h>

#define GROUP "takt-key"
#define SUFFIX ".key"
#define COORDINATOR "coordinator"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { FORMAT = 1, FILE_SIZE_LIMIT = 4096 };

static char *own_folder(void)
{
    return g_build_filename(g_get_user_config_dir(), "takt", "keys", NULL);
}

static char *path_of(const char *folder, const char *name)
{
    g_autofree char *file = g_strconcat(name, SUFFIX, NULL);
    return g_build_filename(folder, file, NULL);
}

static bool refuse(GError **error, const char *path, const char *cause)
{
    g_set_error(error, TAKT_ERROR, STATUS_MISTAKE, "%s: %s", path, cause);
    return false;
}

/* `coordinator` is NULL for the coordinator's own. */
static Pass pass_new(const Pass *coordinator)
{
    Pass pass;
    zmq_curve_keypair(pass.public_key, pass.secret_key);
    memcpy(pass.coordinator, (coordinator ? coordinator : &pass)->public_key, KEY_SIZE);
    return pass;
}

char *pass_to_text(const Pass *pass)
{
    return g_strdup_printf("# This file is secret.\n[" GROUP "]\nformat=%d\n"
                           "public=%s\nsecret=%s\ncoordinator=%s\n",
                           FORMAT, pass->public_key, pass->secret_key, pass->coordinator);
}

static bool read_key(GKeyFile *file, const char *name, char key[KEY_SIZE])
{
    g_autofree char *text = g_key_file_get_value(file, GROUP, name, NULL);
    uint8_t raw[RAW_KEY_SIZE];
    return text && g_strlcpy(key, g_strchomp(text), KEY_SIZE) == KEY_SIZE - 1 &&
           zmq_z85_decode(raw, key);
}

/* GLib's own errors are not passed on: they quote the line, which may be the secret. */
static bool parse_pass(const char *text, const char *path, Pass *pass, GError **error)
{
    if (g_str_has_prefix(text, BYTE_ORDER_MARK))
        text += strlen(BYTE_ORDER_MARK);
    g_autoptr(GKeyFile) file = g_key_file_new();
    int format = g_key_file_load_from_data(file, text, strlen(text), G_KEY_FILE_NONE, NULL)
                     ? g_key_file_get_integer(file, GROUP, "format", NULL)
                     : 0;
    if (format > FORMAT)
        return refuse(error, path, "this key was made by a later version of takt");
    char derived[KEY_SIZE];
    if (format == FORMAT && read_key(file, "public", pass->public_key) &&
        read_key(file, "secret", pass->secret_key) &&
        read_key(file, "coordinator", pass->coordinator) &&
        zmq_curve_public(derived, pass->secret_key) == 0 && strcmp(derived, pass->public_key) == 0)
        return true;
    return refuse(error, path, "this is not a key that `takt keys` made, or it is damaged");
}

static bool read_stream(FILE *stream, const char *path, Pass *pass, GError **error)
{
    char text[FILE_SIZE_LIMIT] = {0};
    fread(text, 1, sizeof text - 1, stream);
    return parse_pass(text, path, pass, error);
}

static bool read_file(const char *path, Pass *pass, GError **error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return refuse(error, path,
                      errno == ENOENT ? "no such key; run `takt keys` on the coordinator's host, "
                                        "and copy its " DEFAULT_PASS SUFFIX " here"
                                      : g_strerror(errno));
    struct stat status;
    bool sound = fstat(fileno(file), &status) == 0 && (status.st_mode & (S_IRWXG | S_IRWXO)) == 0
                     ? read_stream(file, path, pass, error)
                     : refuse(error, path, "other users may open this key; mend it with chmod 600");
    fclose(file);
    return sound;
}

bool pass_read(const char *place, Pass *pass, GError **error)
{
    if (g_strcmp0(place, "-") == 0)
        return read_stream(stdin, "standard input", pass, error);
    if (place && !g_file_test(place, G_FILE_TEST_IS_DIR))
        return read_file(place, pass, error);
    g_autofree char *folder = place ? g_strdup(place) : own_folder();
    g_autofree char *path = path_of(folder, DEFAULT_PASS);
    return read_file(path, pass, error);
}

void pass_present(const Pass *pass, void *socket)
{
    zmq_setsockopt(socket, ZMQ_CURVE_SERVERKEY, pass->coordinator, KEY_SIZE);
    zmq_setsockopt(socket, ZMQ_CURVE_PUBLICKEY, pass->public_key, KEY_SIZE);
    zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY, pass->secret_key, KEY_SIZE);
}

/* Never replaces a key, not even one that another takt makes at the same moment. */
static bool make_if_missing(const char *path, const Pass *coordinator, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    Pass pass = pass_new(coordinator);
    g_autofree char *text = pass_to_text(&pass);
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int descriptor = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0)
        return refuse(error, path, g_strerror(errno));
    bool made = (dprintf(descriptor, "%s", text) > 0 && fsync(descriptor) == 0 &&
                 (link(draft, path) == 0 || errno == EEXIST)) ||
                refuse(error, path, g_strerror(errno));
    close(descriptor);
    unlink(draft);
    return made;
}

/* A pass for another coordinator lets this host join there. It admits nobody here. */
static bool take_up_pass(Keyring *keyring, const char *name, bool *ours, GError **error)
{
    g_autofree char *path = path_of(keyring->folder, name);
    Pass pass;
    if (!read_file(path, &pass, error))
        return false;
    *ours = strcmp(pass.coordinator, keyring->coordinator.public_key) == 0 &&
            strcmp(pass.public_key, pass.coordinator) != 0;
    if (*ours)
        g_hash_table_insert(keyring->admitted, g_strdup(pass.public_key), g_strdup(name));
    return true;
}

bool keyring_admit(Keyring *keyring, const char *name, GError **error)
{
    if (!g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}\\z", name, 0, 0))
        return refuse(error, name, "a key's name is up to 64 letters, digits, '-', '_' and '.'");
    g_autofree char *path = path_of(keyring->folder, name);
    bool ours = false;
    return make_if_missing(path, &keyring->coordinator, error) &&
           take_up_pass(keyring, name, &ours, error) &&
           (ours || refuse(error, path, "this name is taken by another key; choose a new one"));
}

static bool take_up_passes(Keyring *keyring, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(keyring->folder, 0, NULL);
    if (!folder)
        return refuse(error, keyring->folder, g_strerror(errno));
    for (const char *file = NULL; (file = g_dir_read_name(folder));) {
        if (!g_str_has_suffix(file, SUFFIX) || file[0] == '.')
            continue;
        g_autofree char *name = g_strndup(file, strlen(file) - strlen(SUFFIX));
        bool ours = false;
        if (!take_up_pass(keyring, name, &ours, error))
            return false;
    }
    return true;
}

static bool make_folder(const char *folder, GError **error)
{
    struct stat status;
    if (g_mkdir_with_parents(folder, S_IRWXU) < 0 || stat(folder, &status) < 0)
        return refuse(error, folder, g_strerror(errno));
    /* Whoever can add a file can admit themselves. */
    if ((status.st_mode & (S_IWGRP | S_IWOTH)) || (status.st_uid != geteuid() && status.st_uid))
        return refuse(error, folder,
                      "other users may add keys to this folder; mend it with chmod 700");
    return true;
}

static Keyring *keyring_new(void)
{
    Keyring *keyring = g_new0(Keyring, 1);
    keyring->admitted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return keyring;
}

Keyring *keyring_open(const char *folder, GError **error)
{
    Keyring *keyring = keyring_new();
    keyring->folder = folder ? g_strdup(folder) : own_folder();
    g_autofree char *own = path_of(keyring->folder, COORDINATOR);
    g_autofree char *pass = path_of(keyring->folder, DEFAULT_PASS);
    bool fresh = !g_file_test(own, G_FILE_TEST_EXISTS);
    if (make_folder(keyring->folder, error) && make_if_missing(own, NULL, error) &&
        read_file(own, &keyring->coordinator, error) &&
        (!fresh || make_if_missing(pass, &keyring->coordinator, error)) &&
        take_up_passes(keyring, error))
        return keyring;
    keyring_free(keyring);
    return NULL;
}

Keyring *keyring_new_temporary(Pass *pass)
{
    Keyring *keyring = keyring_new();
    keyring->coordinator = pass_new(NULL);
    *pass = pass_new(&keyring->coordinator);
    g_hash_table_insert(keyring->admitted, g_strdup(pass->public_key), g_strdup(DEFAULT_PASS));
    return keyring;
}

void keyring_free(Keyring *keyring)
{
    if (!keyring)
        return;
    g_hash_table_unref(keyring->admitted);
    g_free(keyring->folder);
    g_free(keyring);
}
