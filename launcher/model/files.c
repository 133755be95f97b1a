#include "model/files.h"

#include "model/bounds.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    char *path;
    GBytes *content;
    int copy; /* a descriptor of a sealed library, or -1 */
} File;

struct ModelFiles {
    GMutex lock;
    GPtrArray *files;
    GHashTable *by_path;
    bool sealed;
};

static void file_free(gpointer data)
{
    File *file = data;
    if (file->copy >= 0)
        close(file->copy);
    g_free(file->path);
    g_bytes_unref(file->content);
    g_free(file);
}

ModelFiles *model_files_new(void)
{
    ModelFiles *files = g_new0(ModelFiles, 1);
    g_mutex_init(&files->lock);
    files->files = g_ptr_array_new_with_free_func(file_free);
    files->by_path = g_hash_table_new(g_str_hash, g_str_equal);
    return files;
}

ModelFiles *model_files_new_sealed(void)
{
    ModelFiles *files = model_files_new();
    files->sealed = true;
    return files;
}

void model_files_free(ModelFiles *files)
{
    if (!files)
        return;
    g_hash_table_unref(files->by_path);
    g_ptr_array_unref(files->files);
    g_mutex_clear(&files->lock);
    g_free(files);
}

static void keep(ModelFiles *files, const char *path, GBytes *content)
{
    File *file = g_new0(File, 1);
    file->path = g_strdup(path);
    file->content = content;
    file->copy = -1;
    g_ptr_array_add(files->files, file);
    g_hash_table_replace(files->by_path, file->path, file);
}

void model_files_add(ModelFiles *files, const char *path, GBytes *content)
{
    g_mutex_lock(&files->lock);
    keep(files, path, g_bytes_ref(content));
    g_mutex_unlock(&files->lock);
}

guint model_files_count(const ModelFiles *files)
{
    GMutex *lock = (GMutex *)&files->lock;
    g_mutex_lock(lock);
    const guint count = files->files->len;
    g_mutex_unlock(lock);
    return count;
}

static const File *file_at(const ModelFiles *files, guint index)
{
    GMutex *lock = (GMutex *)&files->lock;
    g_mutex_lock(lock);
    const File *file = g_ptr_array_index(files->files, index);
    g_mutex_unlock(lock);
    return file;
}

const char *model_files_path(const ModelFiles *files, guint index)
{
    return file_at(files, index)->path;
}

GBytes *model_files_content(const ModelFiles *files, guint index)
{
    return file_at(files, index)->content;
}

static char *too_large(size_t limit)
{
    return g_strdup_printf("it is larger than the limit of %zu MiB", limit / MEBIBYTE);
}

/* GLib's readers have no limit, and a pipe may never end. Room that stays unused costs nothing. */
static char *read_all(int descriptor, size_t room, GBytes **content)
{
    g_autofree char *data = g_try_malloc(room + 1);
    if (!data)
        return g_strdup("there is not enough memory for it");
    size_t size = 0;
    for (ssize_t got = 1; got != 0 && size < room;) {
        got = read(descriptor, data + size, room - size);
        if (got < 0 && errno != EINTR)
            return g_strdup(g_strerror(errno));
        size += (size_t)MAX(got, 0);
    }
    *content = g_bytes_new_take(g_realloc(g_steal_pointer(&data), size + 1), size);
    return NULL;
}

static char *read_from_disk(const char *path, FileKind kind, size_t limit, GBytes **content)
{
    /* Merely opening a device can act on it, so look first. */
    struct stat status;
    if (stat(path, &status) != 0)
        return g_strdup(g_strerror(errno));
    const bool is_pipe = S_ISFIFO(status.st_mode);
    if (S_ISDIR(status.st_mode))
        return g_strdup("it is a directory, not a file");
    if (!S_ISREG(status.st_mode) && !(is_pipe && kind == FILE_OR_PIPE))
        return g_strdup_printf("it is a %s, not a file", is_pipe ? "pipe" : "device or socket");
    if ((uint64_t)status.st_size > limit)
        return too_large(limit);

    /* O_NONBLOCK keeps a pipe that nobody writes to from holding up the open. */
    const int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0)
        return g_strdup(g_strerror(errno));
    if (is_pipe)
        fcntl(descriptor, F_SETFL, 0);
    char *cause = read_all(descriptor, is_pipe ? limit + 1 : (size_t)status.st_size, content);
    close(descriptor);
    const size_t size = cause ? 0 : g_bytes_get_size(*content);
    if (cause || !is_pipe || (size > 0 && size <= limit))
        return cause;
    g_bytes_unref(*content);
    return size > 0 ? too_large(limit) : g_strdup("it is a pipe that nothing writes to");
}

char *model_files_read(ModelFiles *files, const char *path, FileKind kind, size_t limit,
                       GBytes **content)
{
    char *cause = NULL;
    g_mutex_lock(&files->lock);
    const File *file = g_hash_table_lookup(files->by_path, path);
    if (file) {
        *content = file->content;
        cause = g_bytes_get_size(*content) > limit ? too_large(limit) : NULL;
    } else if (files->sealed) {
        cause = g_strdup("it did not come with the model");
    } else if (files->files->len >= LIMIT_FILES) {
        cause = g_strdup_printf("the model has more than the limit of %d files", LIMIT_FILES);
    } else {
        cause = read_from_disk(path, kind, limit, content);
        if (!cause)
            keep(files, path, *content);
    }
    g_mutex_unlock(&files->lock);
    return cause;
}

/* In memory, so that nothing stays behind when a worker is killed. Returns -1 after a failure. */
static int copy_of(GBytes *content)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(content, &size);
    const int copy = memfd_create("takt-library", MFD_CLOEXEC);
    if (copy < 0 || write(copy, data, size) == (ssize_t)size)
        return copy;
    close(copy);
    return -1;
}

char *model_files_locate(ModelFiles *files, const char *path, char **absolute)
{
    if (!files->sealed) {
        g_autofree char *folder = g_get_current_dir();
        *absolute =
            g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(folder, path, NULL);
        return NULL;
    }
    char *cause = NULL;
    g_mutex_lock(&files->lock);
    File *file = g_hash_table_lookup(files->by_path, path);
    if (file->copy < 0)
        file->copy = copy_of(file->content);
    if (file->copy < 0)
        cause = g_strdup_printf("cannot keep a copy of '%s': %s", path, g_strerror(errno));
    else
        *absolute = g_strdup_printf("/proc/self/fd/%d", file->copy);
    g_mutex_unlock(&files->lock);
    return cause;
}
