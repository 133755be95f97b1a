/* The input is a model file. If it begins with !, its first line is an override. */
#include "sealed.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char orders[] = "order,step,machine,time,family\nA,1,saw,4,x\nA,2,mill,5,x\n";
    static const char script[] = "function entry(storage, part) end\n";
    const uint8_t *line_end = size > 0 && *data == '!' ? memchr(data, '\n', size) : NULL;
    const size_t skipped = line_end ? (size_t)(line_end - data) : 0;
    g_autofree char *override = line_end ? g_strndup((const char *)data + 1, skipped - 1) : NULL;
    const char *const overrides[] = {override, NULL};

    ModelFiles *files = model_files_new_sealed();
    add_file(files, "model.yaml", data + skipped, size - skipped);
    add_file(files, "orders.csv", orders, strlen(orders));
    add_file(files, "actor.lua", script, strlen(script));
    add_file(files, "actor.so", "", 0);
    load_and_check(&(ModelRequest){.files = files, .path = "model.yaml", .overrides = overrides});
    model_files_free(files);
    return 0;
}
