#include "study/journal.h"

#include "study/packing.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A line holds a checksum and, in base 64: the point, its end, `overloaded`, estimates, samples.
 * The format is part of the key, so another one is never read. */
#define ENTRY_TYPE "(uuuadad)"
#define ENTRY_FORMAT "(uuu@ad@ad)"
#define JOURNAL_FORMAT "1"

struct Journal {
    char *path;
    int descriptor; /* -1 once it has failed */
    const SessionOptions *session;
};

static void digest_texts(GChecksum *digest, const char *const *texts, size_t count)
{
    g_checksum_update(digest, (const guchar *)&count, sizeof count);
    for (size_t i = 0; i < count; i++)
        g_checksum_update(digest, (const guchar *)texts[i], (gssize)strlen(texts[i]) + 1);
}

static void digest_list(GChecksum *digest, const char *const *texts)
{
    digest_texts(digest, texts, texts ? g_strv_length((char **)texts) : 0);
}

static char *path_for(const Sweep *sweep, const StudyOptions *options)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    g_autofree char *numbers =
        g_strdup_printf("%a %u %d", options->precision, options->most_replications, G_BYTE_ORDER);
    digest_list(digest, (const char *[]){JOURNAL_FORMAT, TAKT_VERSION, numbers, NULL});
    digest_list(digest, sweep->request.overrides);
    digest_list(digest, (const char *const *)sweep->figures);
    for (uint32_t i = 0; i < sweep->grid->axis_count; i++) {
        const Axis *axis = &sweep->grid->axes[i];
        digest_texts(digest, (const char *const *)&axis->path, 1);
        digest_texts(digest, (const char *const *)axis->values->pdata, axis->values->len);
    }
    const ModelFiles *files = sweep->request.files;
    for (guint i = 0; i < model_files_count(files); i++) {
        g_autofree char *sum =
            g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, model_files_content(files, i));
        digest_texts(digest, (const char *const *)&sum, 1);
    }
    return g_build_filename(g_get_user_cache_dir(), "takt", "sweeps", g_checksum_get_string(digest),
                            NULL);
}

/* NULL for a line that a crash has torn. */
static GVariant *read_entry(const char *line)
{
    g_auto(GStrv) fields = g_strsplit_set(line, " \n", 3);
    if (g_strv_length(fields) != 3)
        return NULL;
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_MD5, fields[1], -1);
    if (!g_str_equal(sum, fields[0]))
        return NULL;
    gsize size = 0;
    guchar *bytes = g_base64_decode(fields[1], &size);
    return g_variant_ref_sink(
        g_variant_new_from_data(G_VARIANT_TYPE(ENTRY_TYPE), bytes, size, false, g_free, bytes));
}

static void restore(Sweep *sweep, GVariant *entry)
{
    guint32 index = 0;
    guint32 end = 0;
    Point point = {.done = true};
    g_autoptr(GVariant) estimates = NULL;
    g_autoptr(GVariant) samples = NULL;
    g_variant_get(entry, ENTRY_FORMAT, &index, &end, &point.overloaded, &estimates, &samples);
    const size_t numbers = 2 * (size_t)sweep->figure_count;
    if (index >= sweep->grid->point_count || sweep->points[index].done || end >= END_INTERRUPTED ||
        g_variant_n_children(estimates) != numbers)
        return;
    point.end = end;
    point.replications = (uint32_t)g_variant_n_children(samples);
    point.estimates = g_new(Estimate, sweep->figure_count);
    point.samples = g_new(double, point.replications);
    numbers_unpack(estimates, (void *)point.estimates, numbers);
    numbers_unpack(samples, point.samples, point.replications);
    sweep->points[index] = point;
    sweep->done++;
}

static void restore_all(Sweep *sweep, const char *path)
{
    FILE *stream = fopen(path, "re");
    if (!stream)
        return;
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, stream) > 0) {
        g_autoptr(GVariant) entry = read_entry(line);
        if (entry)
            restore(sweep, entry);
    }
    free(line);
    (void)fclose(stream);
}

static void give_up(Journal *journal, int cause)
{
    g_autofree char *text =
        g_strdup_printf("cannot write %s: %s; an interruption will lose the points that follow",
                        journal->path, g_strerror(cause));
    session_notice(journal->session, text);
    if (journal->descriptor >= 0)
        close(journal->descriptor);
    journal->descriptor = -1;
}

Journal *journal_open(Sweep *sweep, const StudyOptions *options, bool fresh)
{
    Journal *journal = g_new(Journal, 1);
    *journal = (Journal){path_for(sweep, options), -1, &options->session};
    if (fresh)
        journal_discard(journal);
    else
        restore_all(sweep, journal->path);
    g_autofree char *folder = g_path_get_dirname(journal->path);
    if (g_mkdir_with_parents(folder, S_IRWXU) == 0)
        journal->descriptor =
            open(journal->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (journal->descriptor < 0)
        give_up(journal, errno);
    return journal;
}

void journal_add(Journal *journal, const Sweep *sweep, uint32_t point)
{
    if (journal->descriptor < 0)
        return;
    const Point *done = &sweep->points[point];
    g_autoptr(GVariant) entry = g_variant_ref_sink(
        g_variant_new(ENTRY_FORMAT, point, done->end, done->overloaded,
                      numbers_pack((const void *)done->estimates, 2 * (size_t)sweep->figure_count),
                      numbers_pack(done->samples, done->replications)));
    g_autofree char *text = g_base64_encode(g_variant_get_data(entry), g_variant_get_size(entry));
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_MD5, text, -1);
    /* One write, so that two sweeps do not mix their lines; it first ends any torn line. */
    g_autofree char *line = g_strconcat("\n", sum, " ", text, "\n", NULL);
    const ssize_t written = write(journal->descriptor, line, strlen(line));
    if (written != (ssize_t)strlen(line))
        give_up(journal, written < 0 ? errno : ENOSPC);
}

bool journal_is_whole(const Journal *journal)
{
    return journal->descriptor >= 0;
}

void journal_discard(Journal *journal)
{
    unlink(journal->path);
}

void journal_free(Journal *journal)
{
    if (journal->descriptor >= 0)
        close(journal->descriptor);
    g_free(journal->path);
    g_free(journal);
}
