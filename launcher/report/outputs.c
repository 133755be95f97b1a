#include "report/outputs.h"

#include "error.h"
#include "report/console.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <signal.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { LINK_LIMIT = 40, BUFFER_SIZE = 1 << 16 };

typedef struct {
    char *path; /* as the user gave it */
    FILE *stream;
    char buffer[BUFFER_SIZE];
    int descriptor;
    int failure;   /* the errno of the first write that failed */
    char *target;  /* the name that it will get; NULL if it is written in place */
    char *aside;   /* the name that it gets instead, to spare the target; or NULL */
    char *staged;  /* its name just before that */
    bool linkable; /* made with O_TMPFILE */
} Output;

struct Outputs {
    GHashTable *claims; /* from the identity of a file to what it serves as */
    GPtrArray *files;
    bool use_stdout;
};

static void output_free(void *pointer)
{
    Output *output = pointer;
    if (output->stream)
        (void)fclose(output->stream);
    if (output->descriptor >= 0)
        close(output->descriptor);
    g_free(output->path);
    g_free(output->target);
    g_free(output->aside);
    g_free(output);
}

static bool cannot_write(const char *path, int cause, GError **error)
{
    g_set_error(error, TAKT_ERROR, STATUS_FAILED, "cannot write %s: %s",
                g_str_equal(path, "-") ? "to standard output" : path, g_strerror(cause));
    return false;
}

/* Links such as /dev/fd/3 stand for a file that is open, not for a name. */
static bool is_in_proc(const char *folder)
{
    struct statfs system;
    return statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

/* The name at the end of any symbolic links, whether or not it exists. NULL if there is none. */
static char *follow_links(const char *path)
{
    g_autofree char *name = g_strdup(path);
    for (int i = 0; i < LINK_LIMIT; i++) {
        g_autofree char *link = g_file_read_link(name, NULL);
        if (!link)
            return g_steal_pointer(&name);
        g_autofree char *folder = g_path_get_dirname(name);
        if (is_in_proc(folder))
            break;
        g_free(name);
        name = g_path_is_absolute(link) ? g_strdup(link) : g_build_filename(folder, link, NULL);
    }
    return NULL;
}

static char *identity_text(const struct stat *file, const char *entry)
{
    return g_strdup_printf("%ju:%ju/%s", (uintmax_t)file->st_dev, (uintmax_t)file->st_ino, entry);
}

/* The same for every path that leads to one file. NULL for a device, which many may share. */
static char *identity(const char *path)
{
    struct stat file;
    if (stat(path, &file) == 0)
        return S_ISCHR(file.st_mode) ? NULL : identity_text(&file, "");
    g_autofree char *target = follow_links(path);
    if (!target)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *entry = g_path_get_basename(target);
    return stat(folder, &file) == 0 ? identity_text(&file, entry) : NULL;
}

Outputs *outputs_new(const ModelFiles *inputs)
{
    Outputs *outputs = g_new0(Outputs, 1);
    outputs->claims = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    outputs->files = g_ptr_array_new_with_free_func(output_free);
    for (guint i = 0; inputs && i < model_files_count(inputs); i++) {
        const char *path = model_files_path(inputs, i);
        char *key = identity(path);
        if (key)
            g_hash_table_insert(outputs->claims, key, g_strconcat("the input ", path, NULL));
    }
    return outputs;
}

void outputs_free(Outputs *outputs)
{
    g_hash_table_unref(outputs->claims);
    g_ptr_array_unref(outputs->files);
    g_free(outputs);
}

static bool claim(Outputs *outputs, const char *key, const char *option, const char *path,
                  GError **error)
{
    const char *use = g_hash_table_lookup(outputs->claims, key);
    if (use) {
        g_set_error(error, TAKT_ERROR, STATUS_MISTAKE,
                    "%s %s would overwrite %s; choose another name", option, path, use);
        return false;
    }
    return g_hash_table_insert(outputs->claims, g_strdup(key),
                               g_strconcat("the file of ", option, NULL));
}

bool outputs_reserve(Outputs *outputs, const char *option, const char *path, GError **error)
{
    g_autofree char *key = path ? identity(path) : NULL;
    return !key || claim(outputs, key, option, path, error);
}

static bool is_open_as(const char *path, int descriptor)
{
    struct stat file;
    struct stat opened;
    return stat(path, &file) == 0 && fstat(descriptor, &opened) == 0 &&
           file.st_dev == opened.st_dev && file.st_ino == opened.st_ino;
}

static bool is_stdout(const char *path)
{
    return g_str_equal(path, "-") ||
           (is_open_as(path, STDOUT_FILENO) && !g_str_equal(path, "/dev/null"));
}

static char *name_beside(const char *target)
{
    g_autofree char *folder = g_path_get_dirname(target);
    return g_strdup_printf("%s/.takt-%08x%08x", folder, g_random_int(), g_random_int());
}

static int create(const char *name)
{
    return open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
}

static int open_nameless(Output *output)
{
    g_autofree char *folder = g_path_get_dirname(output->target);
    int descriptor = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, DEFFILEMODE);
    output->linkable = descriptor >= 0;
    if (output->linkable || errno != EOPNOTSUPP)
        return descriptor;
    /* NFS and FAT have no O_TMPFILE. There the bytes are copied to their name at the end. */
    g_autofree char *name = name_beside(output->target);
    descriptor = create(name);
    if (descriptor >= 0)
        unlink(name);
    return descriptor;
}

/* Whether rename would refuse to replace it, which must not show only after the run: a file that
 * is mounted by itself, as containers do, or another user's in a folder such as /tmp. */
static bool is_fixed(const char *target)
{
    struct statx file;
    struct stat parent;
    g_autofree char *folder = g_path_get_dirname(target);
    if (statx(AT_FDCWD, target, 0, STATX_UID, &file) != 0 || stat(folder, &parent) != 0)
        return false;
    const uid_t user = geteuid();
    const bool mounted = file.stx_attributes & STATX_ATTR_MOUNT_ROOT;
    errno = mounted ? EBUSY : EPERM;
    return mounted ||
           (parent.st_mode & S_ISVTX && user != 0 && user != file.stx_uid && user != parent.st_uid);
}

static int open_descriptor(Output *output)
{
    const char *path = output->path;
    if (is_stdout(path))
        return fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (is_open_as(path, STDERR_FILENO))
        return fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    struct stat file;
    const bool exists = stat(path, &file) == 0;
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        return -1;
    if (!exists || S_ISREG(file.st_mode))
        output->target = follow_links(path);
    if (!output->target)
        return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    return is_fixed(output->target) ? -1 : open_nameless(output);
}

/* Stands behind each stream, because stdio forgets why a write failed. */
static ssize_t write_all(void *cookie, const char *bytes, size_t size)
{
    Output *output = cookie;
    for (size_t done = 0; done < size && !output->failure;) {
        const ssize_t written = write(output->descriptor, bytes + done, size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            output->failure = errno;
    }
    return output->failure ? 0 : (ssize_t)size;
}

FILE *outputs_open(Outputs *outputs, const char *option, const char *path, GError **error)
{
    if (is_stdout(path)) {
        if (outputs->use_stdout) {
            g_set_error(error, TAKT_ERROR, STATUS_MISTAKE,
                        "%s %s: only one output can go to standard output", option, path);
            return NULL;
        }
        outputs->use_stdout = true;
    }
    if (!outputs_reserve(outputs, option, g_str_equal(path, "-") ? "/dev/stdout" : path, error))
        return NULL;

    Output *output = g_new0(Output, 1);
    output->path = g_strdup(path);
    output->descriptor = open_descriptor(output);
    if (output->descriptor >= 0)
        output->stream = fopencookie(output, "w", (cookie_io_functions_t){.write = write_all});
    if (!output->stream) {
        g_set_error(error, TAKT_ERROR, STATUS_MISTAKE, "cannot write %s for %s: %s", path, option,
                    g_strerror(errno));
        output_free(output);
        return NULL;
    }
    (void)setvbuf(output->stream, output->buffer, _IOFBF, sizeof output->buffer);
    g_ptr_array_add(outputs->files, output);
    return output->stream;
}

bool outputs_open_file(Outputs *outputs, const char *option, OutputFile *file, GError **error)
{
    if (file->path)
        file->stream = outputs_open(outputs, option, file->path, error);
    return !file->path || file->stream;
}

bool outputs_use_stdout(const Outputs *outputs)
{
    return outputs->use_stdout;
}

bool outputs_check(const Outputs *outputs, GError **error)
{
    for (guint i = 0; i < outputs->files->len; i++) {
        const Output *output = outputs->files->pdata[i];
        if (output->failure)
            return cannot_write(output->path, output->failure, error);
    }
    return true;
}

/* A file that replaces another inherits its rights, and must be on the disk before that one goes.
 */
static bool succeed(const char *target, int descriptor)
{
    struct stat old;
    if (stat(target, &old) != 0)
        return true;
    (void)!fchown(descriptor, old.st_uid, old.st_gid);
    (void)fchmod(descriptor, old.st_mode & ACCESSPERMS);
    return fsync(descriptor) == 0;
}

static bool copy_to_staged(const Output *output)
{
    const int copy = create(output->staged);
    if (copy < 0)
        return false;
    off_t offset = 0;
    ssize_t sent = 1;
    while (sent > 0)
        sent = sendfile(copy, output->descriptor, &offset, INT32_MAX);
    const bool whole = sent == 0 && succeed(output->target, copy);
    return close(copy) == 0 && whole;
}

static bool stage(Output *output)
{
    output->staged = name_beside(output->target);
    g_autofree char *handle = g_strdup_printf("/proc/self/fd/%d", output->descriptor);
    return (output->linkable &&
            linkat(AT_FDCWD, handle, AT_FDCWD, output->staged, AT_SYMLINK_FOLLOW) == 0) ||
           copy_to_staged(output);
}

/* All are staged before any is renamed, so that a failure leaves every old file as it was. */
static bool give_names(const GPtrArray *files, GError **error)
{
    bool good = true;
    for (guint i = 0; good && i < files->len; i++) {
        Output *output = files->pdata[i];
        good = stage(output) || cannot_write(output->path, errno, error);
    }
    for (guint i = 0; i < files->len; i++) {
        Output *output = files->pdata[i];
        if (good && rename(output->staged, output->aside ? output->aside : output->target) != 0)
            good = cannot_write(output->path, errno, error);
        if (!good && output->staged)
            unlink(output->staged);
        g_clear_pointer(&output->staged, g_free);
    }
    return good;
}

bool outputs_publish(Outputs *outputs, const FILE *only, GError **error)
{
    g_autoptr(GPtrArray) nameless = g_ptr_array_new();
    for (guint i = 0; i < outputs->files->len; i++) {
        Output *output = outputs->files->pdata[i];
        if (only && output->stream != only)
            continue;
        if (fflush(output->stream) != 0 || output->failure)
            return cannot_write(output->path, output->failure, error);
        if (!output->target)
            continue;
        if (output->linkable && !succeed(output->target, output->descriptor))
            return cannot_write(output->path, errno, error);
        g_ptr_array_add(nameless, output);
    }

    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const bool published = give_names(nameless, error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return published;
}

/* The first of out.partial.json, out.partial-2.json and so on that is free. */
static char *name_aside(Outputs *outputs, const char *target)
{
    const char *dot = strrchr(target, '.');
    const char *ending = dot && dot > target && dot[-1] != '/' && !strchr(dot, '/') ? dot : "";
    const int stem = (int)(strlen(target) - strlen(ending));
    char *name = g_strdup_printf("%.*s.partial%s", stem, target, ending);
    struct stat file;
    for (int n = 2; lstat(name, &file) == 0 || !outputs_reserve(outputs, "", name, NULL); n++) {
        g_free(name);
        name = g_strdup_printf("%.*s.partial-%d%s", stem, target, n, ending);
    }
    return name;
}

bool outputs_publish_partial(Outputs *outputs, const FILE *only, GError **error)
{
    g_autoptr(GString) notice = g_string_new(NULL);
    for (guint i = 0; i < outputs->files->len; i++) {
        Output *output = outputs->files->pdata[i];
        struct stat earlier;
        if ((only && output->stream != only) || !output->target ||
            stat(output->target, &earlier) != 0 || earlier.st_size == 0)
            continue;
        output->aside = name_aside(outputs, output->target);
        g_string_append_printf(notice, "%s%s", notice->len ? ", " : "", output->aside);
    }
    if (!outputs_publish(outputs, only, error))
        return false;
    if (notice->len > 0)
        console_notice(
            g_string_prepend(notice, "earlier files are kept; the partial results are in ")->str);
    return true;
}
