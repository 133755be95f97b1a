#include "report/watch.h"

#include "report/diagram.h"
#include "text.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { NAME_COLUMNS = 22, BAR_COLUMNS = 16, PLAIN_PERIOD = 10 * G_USEC_PER_SEC };

struct Watch {
    Observer observer;
    const Scenario *scenario;
    const Pacer *pacer;
    bool on_terminal, coloured;
    gint64 began, next_plain; /* wall time */
    GString *frame;
    int columns, column, lines; /* of the screen, of the line so far, and of the frame */
};

static const char *const share_colours[SHARES] = {
    [SHARE_IDLE] = "2",   [SHARE_BUSY] = "32", [SHARE_BLOCKED] = "33",
    [SHARE_SETUP] = "35", [SHARE_DOWN] = "31", [SHARE_OFF] = "2",
};

/* Appends text that is made safe, cut or padded to `width` if that is not 0. A line never reaches
 * the edge of the screen, for the next frame could not erase one that had wrapped. */
static void put(Watch *watch, const char *colour, int width, const char *text)
{
    g_autoptr(GString) safe = g_string_new(NULL);
    text_append_safe(safe, text, false);
    const int end = MIN(width ? watch->column + width : INT_MAX, watch->columns - 1);
    const int text_end = width ? end - 1 : end;
    if (colour && watch->coloured)
        g_string_append_printf(watch->frame, "\033[%sm", colour);
    for (const char *at = safe->str; *at; at = g_utf8_next_char(at)) {
        char letter[8] = {0};
        const int length = g_unichar_to_utf8(g_utf8_get_char(at), letter);
        const int columns = (int)text_width(letter);
        if (watch->column + columns > text_end)
            break;
        g_string_append_len(watch->frame, letter, length);
        watch->column += columns;
    }
    if (colour && watch->coloured)
        g_string_append(watch->frame, "\033[m");
    for (; width && watch->column < end; watch->column++)
        g_string_append_c(watch->frame, ' ');
}

G_GNUC_PRINTF(4, 5)
static void put_format(Watch *watch, const char *colour, int width, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    put(watch, colour, width, text);
}

static void end_line(Watch *watch)
{
    g_string_append(watch->frame, watch->on_terminal ? "\033[K\n" : "\n");
    watch->column = 0;
    watch->lines++;
}

static void put_bar(Watch *watch, double share)
{
    const int filled = (int)lround(CLAMP(share, 0, 1) * BAR_COLUMNS);
    put_format(watch, "36", 0, "%.*s", filled, "################");
    put_format(watch, "2", 0, "%.*s ", BAR_COLUMNS - filled, "................");
}

static void put_heading(Watch *watch, const char *title, uint32_t shown, uint32_t count)
{
    end_line(watch);
    put(watch, "1", 0, title);
    if (shown < count)
        put_format(watch, "2", 0, " (%u of %s)", shown, text_number(count).text);
}

static void put_clock(Watch *watch, const Figures *figures)
{
    const Time until = watch->scenario->model->run.until;
    const int64_t tenths = figures->time / (TIME_SECOND / 10);
    const double wall = time_seconds(g_get_monotonic_time() - watch->began);
    put(watch, "1", 0, "clock ");
    if (tenths >= 864000)
        put_format(watch, "1", 0, "%" PRId64 " d ", tenths / 864000);
    put_format(watch, "1", 0, "%02d:%02d:%02d.%d", (int)(tenths / 36000 % 24),
               (int)(tenths / 600 % 60), (int)(tenths / 10 % 60), (int)(tenths % 10));
    if (until != TIME_NEVER && until > 0) {
        const double done = (double)figures->time / (double)until;
        put(watch, NULL, 0, "  ");
        put_bar(watch, done);
        put_format(watch, NULL, 0, "%s of %s", text_percent(done).text,
                   text_duration(time_seconds(until)).text);
    }
    put_format(watch, "2", 0, "  after %s", text_duration(round(wall * 10) / 10).text);
    end_line(watch);
    const PartFigures *parts = &figures->parts;
    put_format(watch, NULL, 0, "parts %s finished, %s dropped, %s in the system",
               text_number((double)parts->finished).text, text_number((double)parts->dropped).text,
               text_number((double)parts->in_system).text);
    end_line(watch);
}

static void put_machine(Watch *watch, const Figures *figures, ActorId id)
{
    const ActorInfo *actors = watch->scenario->model->actors;
    const ActorFigures *machine = &figures->actors[id];
    const Time span = figures->time - figures->since;
    const double busy = span > 0 ? (double)machine->spent[SHARE_BUSY] / (double)span : 0;
    put_format(watch, NULL, NAME_COLUMNS, "  %s", actors[id].name);
    put(watch, share_colours[machine->state], 9, share_names[machine->state]);
    if (machine->part_number)
        put_format(watch, NULL, 20, "%s:%" PRIu64, actors[machine->part_source].name,
                   machine->part_number);
    else
        put(watch, NULL, 20, "");
    put_bar(watch, busy);
    put_format(watch, NULL, 0, "%s busy", text_percent(busy).text);
    end_line(watch);
}

static void put_machines(Watch *watch, const Figures *figures, uint32_t count, uint32_t shown)
{
    const Model *model = watch->scenario->model;
    uint32_t states[SHARES] = {0};
    for (ActorId id = 0; id < model->actor_count; id++)
        states[figures->actors[id].state] +=
            !!(model->actors[id].group->type->traits & TRAIT_SHARES);
    put_heading(watch, "machines", shown, count);
    for (int share = 0; share < SHARES; share++)
        if (states[share])
            put_format(watch, share_colours[share], 0, "  %u %s", states[share],
                       share_names[share]);
    end_line(watch);
    g_autoptr(GArray) ids = diagram_pick(model, TRAIT_SHARES, shown, ACTOR_NONE);
    for (guint i = 0; i < ids->len; i++)
        put_machine(watch, figures, g_array_index(ids, ActorId, i));
}

static int fullest_first(gconstpointer a, gconstpointer b, gpointer figures)
{
    const ActorFigures *actors = ((const Figures *)figures)->actors;
    const uint64_t first = actors[*(const ActorId *)a].content;
    const uint64_t second = actors[*(const ActorId *)b].content;
    return (first < second) - (first > second);
}

static GArray *find_queues(const Model *model, const Figures *figures)
{
    GArray *queues = g_array_new(false, false, sizeof(ActorId));
    for (ActorId id = 0; id < model->actor_count; id++) {
        const Group *group = model->actors[id].group;
        if (diagram_is_queue(group, figures->actors[id].max_content))
            g_array_append_val(queues, id);
    }
    return queues;
}

static void put_queues(Watch *watch, const Figures *figures, GArray *queues, uint32_t shown)
{
    put_heading(watch, "queues", shown, queues->len);
    end_line(watch);
    if (shown < queues->len)
        g_array_sort_with_data(queues, fullest_first, (gpointer)figures);
    for (guint i = 0; i < shown; i++) {
        const ActorId id = g_array_index(queues, ActorId, i);
        const double content = (double)figures->actors[id].content;
        const double most = MAX(content, (double)figures->actors[id].max_content);
        put_format(watch, NULL, NAME_COLUMNS, "  %s", watch->scenario->model->actors[id].name);
        put_format(watch, NULL, 29, "%s waiting", text_number(content).text);
        put_bar(watch, content / MAX(most, 1));
        put_format(watch, NULL, 0, "most %s", text_number(most).text);
        end_line(watch);
    }
}

/* Whole seconds of silence come first, then who has held the clock longest. */
static int most_worrying_first(gconstpointer first, gconstpointer second)
{
    const WorkerHealth *a = first;
    const WorkerHealth *b = second;
    if (floor(a->silent_seconds) != floor(b->silent_seconds))
        return a->silent_seconds > b->silent_seconds ? -1 : 1;
    return (a->held_clock_seconds < b->held_clock_seconds) -
           (a->held_clock_seconds > b->held_clock_seconds);
}

static void put_processes(Watch *watch, const EngineHealth *health, uint32_t shown)
{
    put_heading(watch, "workers", shown, health->worker_count);
    put_format(watch, NULL, 0, "  %s messages, %u recoveries",
               text_number((double)health->messages).text, health->recoveries);
    end_line(watch);
    g_autoptr(GArray) workers = g_array_new(false, false, sizeof(WorkerHealth));
    g_array_append_vals(workers, health->workers, health->worker_count);
    if (shown < workers->len)
        g_array_sort(workers, most_worrying_first);
    for (guint i = 0; i < shown; i++) {
        const WorkerHealth *worker = &g_array_index(workers, WorkerHealth, i);
        const char *first =
            worker->actor_count > 0 ? watch->scenario->model->actors[worker->first_actor].name : "";
        put_format(watch, NULL, NAME_COLUMNS, "  %s%s", first,
                   worker->actor_count > 1 ? ", ..." : "");
        if (worker->silent_seconds >= 1)
            put_format(watch, "31", 16, "silent %s",
                       text_duration(floor(worker->silent_seconds)).text);
        else
            put(watch, "32", 16, "well");
        put_format(watch, NULL, 0, "pid %d%s%s, %s events, held the clock %s", worker->pid,
                   worker->host ? " on " : "", worker->host ? worker->host : "",
                   text_number((double)worker->events).text,
                   text_duration(worker->held_clock_seconds).text);
        end_line(watch);
    }
}

static void put_devices(Watch *watch, char **lines, uint32_t shown)
{
    put_heading(watch, "pace and devices", shown, g_strv_length(lines));
    end_line(watch);
    for (uint32_t i = 0; i < shown; i++) {
        put_format(watch, NULL, 0, "  %s", g_strchug(lines[i]));
        end_line(watch);
    }
}

enum { MACHINES, QUEUES, WORKERS, DEVICES, SECTIONS };

/* Deals the lines out in turn. A section's first line also pays for its heading and a gap. */
static void share_lines(int lines, const uint32_t wanted[SECTIONS], uint32_t shown[SECTIONS])
{
    for (bool dealt = true; dealt;) {
        dealt = false;
        for (int section = 0; section < SECTIONS; section++) {
            const int cost = shown[section] == 0 ? 3 : 1;
            if (shown[section] < wanted[section] && lines >= cost) {
                shown[section]++;
                lines -= cost;
                dealt = true;
            }
        }
    }
}

static void put_view(Watch *watch, Engine *engine, const Figures *figures, int lines)
{
    const Model *model = watch->scenario->model;
    const EngineHealth health = engine_health(engine);
    g_autoptr(GArray) queues = find_queues(model, figures);
    g_autoptr(GString) text = g_string_new(NULL);
    if (watch->pacer && watch->pacer->health)
        watch->pacer->health(watch->pacer, text);
    g_auto(GStrv) devices = g_strsplit(g_strchomp(text->str), "\n", -1);

    uint32_t wanted[SECTIONS] = {diagram_count_machines(model), queues->len, health.worker_count,
                                 g_strv_length(devices)};
    uint32_t shown[SECTIONS] = {0};
    put_clock(watch, figures);
    share_lines(lines - watch->lines, wanted, shown);
    if (shown[MACHINES])
        put_machines(watch, figures, wanted[MACHINES], shown[MACHINES]);
    if (shown[QUEUES])
        put_queues(watch, figures, queues, shown[QUEUES]);
    if (shown[WORKERS])
        put_processes(watch, &health, shown[WORKERS]);
    if (shown[DEVICES])
        put_devices(watch, devices, shown[DEVICES]);
}

/* Starts a frame at the top of the last one. */
static void go_back(Watch *watch)
{
    g_string_truncate(watch->frame, 0);
    if (watch->on_terminal && watch->lines > 0)
        g_string_append_printf(watch->frame, "\r\033[%dA", watch->lines);
    watch->lines = 0;
}

static void show(Watch *watch)
{
    g_string_append(watch->frame, watch->on_terminal ? "\033[J" : "\n");
    (void)fputs(watch->frame->str, stderr);
}

static void tick(Observer *observer, Engine *engine, const Figures *figures)
{
    Watch *watch = (Watch *)observer;
    const gint64 now = g_get_monotonic_time();
    if (!watch->on_terminal && now < watch->next_plain)
        return;
    watch->next_plain = now + PLAIN_PERIOD;
    struct winsize size = {0};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0)
        size = (struct winsize){.ws_row = 40, .ws_col = 100};
    watch->columns = size.ws_col;
    go_back(watch);
    put_view(watch, engine, figures, size.ws_row - 1);
    show(watch);
}

/* The next view comes under whatever is printed in its place. */
static void erase(Observer *observer)
{
    Watch *watch = (Watch *)observer;
    if (watch->on_terminal && watch->lines > 0) {
        go_back(watch);
        show(watch);
    }
}

static void finish(Observer *observer, Engine *engine, const Figures *figures)
{
    (void)engine;
    (void)figures;
    erase(observer);
}

Watch *watch_new(const Scenario *scenario, const Pacer *pacer)
{
    const bool on_terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    const char *no_colour = g_getenv("NO_COLOR");
    Watch *watch = g_new(Watch, 1);
    *watch = (Watch){
        .observer = {.glances = true, .tick = tick, .make_way = erase, .finish = finish},
        .scenario = scenario,
        .pacer = pacer,
        .on_terminal = on_terminal,
        .coloured = on_terminal && !(no_colour && *no_colour),
        .began = g_get_monotonic_time(),
        .frame = g_string_new(NULL),
    };
    return watch;
}

void watch_free(Watch *watch)
{
    g_string_free(watch->frame, true);
    g_free(watch);
}

Observer *watch_observer(Watch *watch)
{
    return &watch->observer;
}
