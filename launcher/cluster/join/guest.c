#include "cluster/join/guest.h"

#include "cluster/crew/tether.h"
#include "error.h"
#include "model/bounds.h"

#include <elf.h>

enum { TOTAL_SIZE_LIMIT = INT_MAX };

typedef Takt__Crew__Welcome Welcome;

typedef struct {
    const JoinOptions *options;
    Visit *visit;
    void *socket;
    size_t total_size;
} Guest;

static noreturn void decline(const Guest *guest, const char *reason)
{
    g_autofree char *shown = control_printable(reason);
    control_send_refusal(guest->socket, shown);
    visit_fail(guest->visit, "cannot take part: %s", shown);
}

static Control *expect(const Guest *guest, Takt__Crew__Control__KindCase kind)
{
    zmq_msg_t frame;
    zmq_msg_init(&frame);
    socket_receive(guest->socket, &frame);
    Control *control = control_receive(guest->socket, &frame, SIZE_MAX);
    zmq_msg_close(&frame);
    if (control && control->kind_case == kind)
        return control;
    if (control_is_sign(control, TAKT__CREW__SIGN__SIGN_FAREWELL))
        child_exit(STATUS_ENDED);
    if (control && control->kind_case == TAKT__CREW__CONTROL__KIND_REFUSAL)
        visit_fail(guest->visit, "refused: %s", control_printable(control->refusal->reason));
    decline(guest, "the coordinator sent a message out of turn");
}

/* Judged by the files, since any point of a sweep may name a library. The loader opens no other. */
static void check_consent(const Guest *guest, const char *path, const GByteArray *content)
{
    if (!guest->options->allow_native && content->len >= SELFMAG &&
        memcmp(content->data, ELFMAG, SELFMAG) == 0)
        decline(guest, g_strdup_printf("%s is native code, which can do whatever this user can; "
                                       "to run it, join with --allow-native",
                                       path));
}

static void receive_file(Guest *guest, ModelFiles *files)
{
    GByteArray *content = g_byte_array_new();
    for (bool last = false; !last;) {
        Control *control = expect(guest, TAKT__CREW__CONTROL__KIND_FILE_PIECE);
        const Takt__Crew__FilePiece *piece = control->file_piece;
        guest->total_size += piece->content.len;
        if (guest->total_size > TOTAL_SIZE_LIMIT)
            decline(guest, "the model's files are larger than the limit of 2 GB");
        g_byte_array_append(content, piece->content.data, (guint)piece->content.len);
        last = piece->last;
        if (last) {
            check_consent(guest, piece->path, content);
            g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(content);
            model_files_add(files, piece->path, bytes);
        }
        control_free(control);
    }
}

static Scenario *receive_scenario(Guest *guest, const Welcome *welcome)
{
    if (welcome->file_count > LIMIT_FILES || welcome->index >= LIMIT_WORKERS ||
        welcome->job >= JOBS)
        decline(guest, "the coordinator sent a malformed message");
    ModelFiles *files = model_files_new_sealed();
    for (uint32_t file = 0; file < welcome->file_count; file++)
        receive_file(guest, files);
    g_autofree const char **overrides = g_new0(const char *, welcome->n_overrides + 1);
    for (size_t i = 0; i < welcome->n_overrides; i++)
        overrides[i] = welcome->overrides[i];
    ModelRequest request = {
        .files = files,
        .path = welcome->model_path,
        .equipment_path = welcome->equipment_path[0] ? welcome->equipment_path : NULL,
        .overrides = overrides,
        .ignore_equipment = welcome->ignore_equipment,
    };
    g_autoptr(GError) error = NULL;
    Scenario *scenario = scenario_load(&request, &error);
    if (!scenario)
        decline(guest, error->message);
    return scenario;
}

noreturn void guest_main(const JoinOptions *options, Visit *visit,
                         Takt__Crew__Obituary *predecessor)
{
    Guest guest = {options, visit, uplink_open(options, visit), 0};
    Hello hello = TAKT__CREW__HELLO__INIT;
    const char *node = g_getenv("SLURMD_NODENAME");
    hello.host = (char *)(node ? node : g_get_host_name());
    hello.predecessor = predecessor;
    control_send_hello(guest.socket, hello);

    const Welcome *welcome = expect(&guest, TAKT__CREW__CONTROL__KIND_WELCOME)->welcome;
    visit->ticket = welcome->ticket;
    visit->patience_ms = welcome->patience_ms;
    Assignment assignment = {
        .scenario = receive_scenario(&guest, welcome),
        .index = welcome->index,
        .briefing = g_bytes_new_static(welcome->briefing.data, welcome->briefing.len),
    };
    visit->ready = true;
    control_send_sign(guest.socket, TAKT__CREW__SIGN__SIGN_READY);
    if (!options->quiet)
        g_printerr("takt: joined %s as worker %u\n", options->endpoint, welcome->index + 1);
    int status = tether_work(guest.socket, options->jobs[welcome->job], &assignment);
    uplink_flush();
    child_exit(status);
}
