/* takt keys */
#include "command/commands.h"

#include "cluster/net/keyring.h"
#include "command/options.h"
#include "text.h"

#include <stdio.h>

static void list_passes(const Keyring *keyring)
{
    g_autoptr(GString) text = g_string_new("The keys are in ");
    text_append_safe(text, keyring->folder, false);
    g_string_append(text, ". These may connect:\n");
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_values(keyring->admitted), (GCompareFunc)g_strcmp0);
    for (const GList *name = names; name; name = name->next) {
        g_string_append(text, "  ");
        text_append_safe(text, name->data, false);
        g_string_append(text, ".key\n");
    }
    g_string_append(text, names ? "Copy one to each host that is to join, and keep it secret. "
                                  "Delete it here to withdraw it.\n"
                                : "  none; make one with `takt keys NAME`\n");
    fputs(text->str, stdout);
}

int command_keys(int argc, char **argv, GError **error)
{
    const char *folder = NULL;
    const Option options[] = {
        {"keys", "FOLDER", "where the keys are (~/.config/takt/keys)", option_text, &folder},
        {0},
    };
    const Usage usage = {
        "[NAME]...",
        "List the keys that may connect to this host over TCP, and make those "
        "that are missing:\nthe coordinator's, worker.key, and NAME.key for each NAME.",
        0, INT_MAX, options};
    char **names = options_parse(argc, argv, &usage, error);
    g_autoptr(Keyring) keyring = names ? keyring_open(folder, error) : NULL;
    if (!keyring)
        return 0;
    for (; *names; names++)
        if (!keyring_admit(keyring, *names, error))
            return 0;
    list_passes(keyring);
    return 0;
}
