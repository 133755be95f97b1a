/* The input is a CSV file. Its length decides whether it is read as an order list, with or without
 * a calendar, or as samples. */
#include "sealed.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char model[] =
        "actors:\n"
        "  a: {type: source, orders: table.csv, to: det}\n"
        "  det: {type: determiner, machines: [saw, mill], rule: {attribute: work}}\n"
        "  saw: {type: machine, process_time: 1, setup: {by: family, time: 1}}\n"
        "  mill: {type: machine, count: 2}\n";
    static const char *const variants[][4] = {
        {"run.start=2027-03-01 06:00+01:00", NULL},
        {"run={order_unit: min, decimal_mark: comma, date_order: dmy}", NULL},
        {"actors.a={type: source, limit: 1, interval: {samples: table.csv, column: time}}", NULL},
        {"actors.a={type: source, limit: 1, interval: {samples: table.csv, unit: h}}", NULL},
    };
    ModelFiles *files = model_files_new_sealed();
    add_file(files, "model.yaml", model, strlen(model));
    add_file(files, "table.csv", data, size);
    load_and_check(&(ModelRequest){.files = files,
                                   .path = "model.yaml",
                                   .overrides = variants[size % G_N_ELEMENTS(variants)]});
    model_files_free(files);
    return 0;
}
