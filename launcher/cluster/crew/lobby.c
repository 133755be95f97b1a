#include "cluster/crew/lobby.h"

#include "cluster/crew/liveness.h"
#include "cluster/crew/slurm.h"
#include "model/bounds.h"

enum { PIECE_SIZE = 1 << 20 };

typedef struct {
    Line line;
    int pid;
    char *host;
} Applicant;

uint32_t lobby_quota(const HostOptions *hosts, uint32_t workers)
{
    if (!hosts->listen && (hosts->local || slurm_processors() == 0))
        return 0;
    return hosts->remote ? MIN(hosts->remote, workers) : workers;
}

static void clear_guest(void *guest)
{
    g_free(((Applicant *)guest)->host);
}

static void clear_piece(void *piece)
{
    zmq_msg_close(piece);
}

static void pack_file(GArray *pieces, const char *path, GBytes *content)
{
    size_t left = 0;
    const uint8_t *next = g_bytes_get_data(content, &left);
    Takt__Crew__FilePiece piece = TAKT__CREW__FILE_PIECE__INIT;
    Control control = TAKT__CREW__CONTROL__INIT;
    control.kind_case = TAKT__CREW__CONTROL__KIND_FILE_PIECE;
    control.file_piece = &piece;
    piece.path = (char *)path;
    while (!piece.last) {
        piece.content = (ProtobufCBinaryData){MIN(left, PIECE_SIZE), (uint8_t *)next};
        piece.last = left <= PIECE_SIZE;
        zmq_msg_t frame;
        control_pack(&control, &frame);
        g_array_append_val(pieces, frame);
        left -= piece.content.len;
        next = piece.last ? NULL : next + PIECE_SIZE;
    }
}

static Lobby *lobby_new(const ModelFiles *files)
{
    Lobby *lobby = g_new0(Lobby, 1);
    lobby->guests = g_array_new(FALSE, FALSE, sizeof(Applicant));
    g_array_set_clear_func(lobby->guests, clear_guest);
    lobby->pieces = g_array_new(FALSE, FALSE, sizeof(zmq_msg_t));
    g_array_set_clear_func(lobby->pieces, clear_piece);
    lobby->file_count = model_files_count(files);
    for (guint file = 0; file < lobby->file_count; file++)
        pack_file(lobby->pieces, model_files_path(files, file), model_files_content(files, file));
    return lobby;
}

bool lobby_open(Crew *crew, GError **error)
{
    const HostOptions *hosts = &crew->options.hosts;
    Pass pass;
    Keyring *keyring =
        hosts->listen ? keyring_open(hosts->keys, error) : keyring_new_temporary(&pass);
    if (!keyring)
        return false;
    Lobby *lobby = crew->lobby = lobby_new(crew->options.scenario->request.files);
    lobby->guard = guard_new(crew->context, keyring);
    socket_face_network(crew->router);
    lobby->endpoint =
        guard_listen(lobby->guard, crew->router, hosts->listen ? hosts->listen : "*:*", error);
    if (!lobby->endpoint || hosts->listen)
        return lobby->endpoint != NULL;
    lobby->srun = slurm_start(lobby->endpoint, &pass, crew->quota, error);
    return lobby->srun != 0;
}

void lobby_close(Crew *crew)
{
    GArray *guests = crew->lobby->guests;
    for (guint guest = 0; guest < guests->len; guest++)
        roster_send_sign(crew, g_array_index(guests, Applicant, guest).line,
                         TAKT__CREW__SIGN__SIGN_FAREWELL);
}

void lobby_free(Lobby *lobby)
{
    if (!lobby)
        return;
    slurm_stop(lobby->srun);
    guard_free(lobby->guard);
    g_array_unref(lobby->guests);
    g_array_unref(lobby->pieces);
    g_free(lobby->endpoint);
    g_free(lobby);
}

static void read_obituary(Crew *crew, const Takt__Crew__Obituary *obituary)
{
    for (uint32_t index = 0; index < crew->options.worker_count; index++) {
        Seat *seat = &crew->seats[index];
        if (seat->joined && seat->ticket == obituary->ticket)
            liveness_note_death(crew, seat, obituary->cause, obituary->last_words);
    }
}

/* Returns the reason, or NULL to let the guest in. */
static char *reason_to_refuse(const Lobby *lobby, const Hello *hello)
{
    if (strcmp(hello->version, TAKT_VERSION) != 0) {
        g_autofree char *version = control_printable(hello->version);
        return g_strdup_printf("the worker has takt %s and the coordinator takt " TAKT_VERSION
                               "; install the same version on both hosts",
                               version);
    }
    if (lobby->guests->len >= LIMIT_WORKERS)
        return g_strdup_printf("%d workers are waiting already", LIMIT_WORKERS);
    return NULL;
}

void lobby_greet(Crew *crew, Line line, const Hello *hello)
{
    g_autofree char *host = control_printable(hello->host);
    g_autofree char *reason = reason_to_refuse(crew->lobby, hello);
    if (reason) {
        roster_notice(crew, "refused a worker on %s: %s", host, reason);
        if (roster_address(crew, line))
            control_send_refusal(crew->router, reason);
        return;
    }
    if (hello->predecessor)
        read_obituary(crew, hello->predecessor);
    Applicant guest = {line, (int)hello->pid, g_steal_pointer(&host)};
    g_array_append_val(crew->lobby->guests, guest);
}

/* The message is addressed already. */
static void send_welcome(Crew *crew, const Seat *seat)
{
    const ModelRequest *request = &crew->options.scenario->request;
    Takt__Crew__Welcome welcome = TAKT__CREW__WELCOME__INIT;
    welcome.index = seat_index(crew, seat);
    welcome.ticket = seat->ticket;
    welcome.job = crew->options.job;
    if (crew->options.briefing)
        welcome.briefing.data =
            (uint8_t *)g_bytes_get_data(crew->options.briefing, &welcome.briefing.len);
    welcome.model_path = (char *)request->path;
    welcome.equipment_path = (char *)request->equipment_path;
    welcome.overrides = (char **)request->overrides;
    welcome.n_overrides = request->overrides ? g_strv_length(welcome.overrides) : 0;
    welcome.ignore_equipment = request->ignore_equipment;
    welcome.file_count = crew->lobby->file_count;
    welcome.patience_ms = (uint32_t)crew->patience_ms;
    Control control = TAKT__CREW__CONTROL__INIT;
    control.kind_case = TAKT__CREW__CONTROL__KIND_WELCOME;
    control.welcome = &welcome;
    control_send(crew->router, &control);

    GArray *pieces = crew->lobby->pieces;
    for (guint piece = 0; piece < pieces->len && roster_address(crew, seat->line); piece++)
        control_send_packed(crew->router, &g_array_index(pieces, zmq_msg_t, piece));
}

bool lobby_fill(Crew *crew, Seat *seat)
{
    GArray *guests = crew->lobby->guests;
    /* The latest to arrive is the likeliest to be there still. */
    while (seat->state == SEAT_VACANT && guests->len > 0) {
        Applicant *guest = &g_array_index(guests, Applicant, guests->len - 1);
        if (!g_hash_table_contains(crew->seat_by_line, GUINT_TO_POINTER(guest->line)) &&
            roster_address(crew, guest->line)) {
            seat_assign(crew, seat, true);
            seat_connect(crew, seat, guest->line);
            seat->pid = guest->pid;
            seat->host = g_steal_pointer(&guest->host);
            send_welcome(crew, seat);
        }
        g_array_set_size(guests, guests->len - 1);
    }
    return seat->state != SEAT_VACANT;
}
