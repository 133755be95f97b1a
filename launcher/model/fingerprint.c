#include "model/fingerprint.h"

#include <string.h>

static void digest_node(GChecksum *digest, const Node *node)
{
    static const char marks[] = {
        [NODE_EMPTY] = '~', [NODE_SCALAR] = '=', [NODE_LIST] = '[', [NODE_MAP] = '{'};
    g_checksum_update(digest, (const guchar *)&marks[node->kind], 1);
    if (node->kind == NODE_SCALAR)
        g_checksum_update(digest, (const guchar *)node->text, -1);
    for (uint32_t i = 0; node->kind >= NODE_LIST && i < node->count; i++) {
        if (node->entries[i].key)
            digest_node(digest, node->entries[i].key);
        digest_node(digest, node->entries[i].value);
    }
    g_checksum_update(digest, (const guchar *)"", 1);
}

static int compare_texts(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

char *model_fingerprint(const Node *actors, const ModelRequest *request)
{
    g_autoptr(GPtrArray) sums = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < model_files_count(request->files); i++) {
        const char *path = model_files_path(request->files, i);
        if (strcmp(path, request->path) != 0 && g_strcmp0(path, request->equipment_path) != 0)
            g_ptr_array_add(sums, g_compute_checksum_for_bytes(
                                      G_CHECKSUM_SHA256, model_files_content(request->files, i)));
    }
    g_ptr_array_sort(sums, compare_texts);
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    digest_node(digest, actors);
    for (guint i = 0; i < sums->len; i++)
        g_checksum_update(digest, sums->pdata[i], -1);
    return g_strdup(g_checksum_get_string(digest));
}
