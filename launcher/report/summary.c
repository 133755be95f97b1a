#include "report/summary.h"

#include "report/summary_tables.h"
#include "run/naming.h"

#include <inttypes.h>

enum { MOST_NAMED = 8, MOST_IN_DEADLOCK = 50 };

/* A list of actors in a sentence, cut short when it is long. */
typedef struct {
    GString *text;
    uint32_t count, most;
} Listing;

static Listing listing_begin(uint32_t most)
{
    return (Listing){g_string_new(NULL), 0, most};
}

/* False once it is full. */
static bool listing_add(Listing *listing, const Results *results, ActorId actor)
{
    if (listing->count++ >= listing->most)
        return false;
    if (listing->count > 1)
        g_string_append(listing->text, ", ");
    text_append_safe(listing->text, results->model->actors[actor].name, false);
    return true;
}

static char *listing_end(Listing *listing)
{
    if (listing->count > listing->most)
        g_string_append_printf(listing->text, " and %s more",
                               text_number(listing->count - listing->most).text);
    return g_string_free(listing->text, false);
}

char *results_describe_deadlock(const Results *results)
{
    if (!results->deadlocks)
        return NULL;
    Listing listing = listing_begin(MOST_IN_DEADLOCK);
    for (guint i = 0; i < results->deadlock->len; i++)
        listing_add(&listing, results, g_array_index(results->deadlock, ActorId, i));
    g_autofree char *names = listing_end(&listing);
    g_autofree char *where =
        results->replications > 1
            ? g_strdup_printf(" in %u of %u replications, first in number %u", results->deadlocks,
                              results->replications, results->deadlock_replication + 1)
            : g_strdup("");
    return g_strdup_printf("a deadlock closed%s at %s: %s %s", where,
                           text_duration(time_seconds(results->deadlock_time)).text, names,
                           listing.count > 1 ? "wait for each other" : "waits for itself");
}

static void append_heading(GString *out, const Results *results)
{
    const Brief time = text_duration(results->time);
    const bool many = results->replications > 1;
    if (results->end == END_INTERRUPTED)
        g_string_append(out, "Interrupted: these results are partial.\n");
    if (many)
        g_string_append_printf(out, "Means of %s replications of ",
                               text_number(results->replications).text);
    g_string_append_printf(out, many ? "%s" : "Simulated %s", time.text);
    if (results->end == END_DRAINED)
        g_string_append(out, ", until nothing more could happen");
    g_string_append_printf(out, ", with seed %" PRIu64 ".%s\n", results->seed,
                           many ? " ± gives the 95% interval." : "");
    if (results->warmup < 0)
        return;
    const double warmup = time_seconds(results->warmup);
    g_string_append_printf(
        out,
        warmup < results->time
            ? "Statistics leave out a warm-up of %s.\n"
            : "The run ended within its warm-up of %s, so statistics are empty; add --warmup 0.\n",
        text_duration(warmup).text);
}

static Brief plain(const Results *results, PartsFigure figure)
{
    return summary_parts_figure(&results->parts, NULL, figure);
}

static Brief estimated(const Results *results, PartsFigure figure)
{
    const Results *intervals = results->intervals;
    return summary_parts_figure(&results->parts, intervals ? &intervals->parts : NULL, figure);
}

static void append_headlines(GString *out, const Results *results)
{
    g_string_append_printf(
        out, "\nParts       %s created, %s finished, %s dropped, %s in the system\n",
        plain(results, PARTS_CREATED).text, plain(results, PARTS_FINISHED).text,
        plain(results, PARTS_DROPPED).text, plain(results, PARTS_IN_SYSTEM).text);
    g_string_append_printf(out, "Throughput  %s\n", estimated(results, PARTS_THROUGHPUT).text);
    if (!isnan(results->parts.figures[PARTS_FLOW_MEAN]))
        g_string_append_printf(
            out, "Flow time   mean %s, median %s, 95%% within %s, longest %s\n",
            estimated(results, PARTS_FLOW_MEAN).text, plain(results, PARTS_FLOW_P50).text,
            plain(results, PARTS_FLOW_P95).text, plain(results, PARTS_FLOW_MAX).text);
    if (!isnan(results->parts.figures[PARTS_ON_TIME]))
        g_string_append_printf(
            out, "On time     %s%s (%s late), tardiness mean %s, worst %s\n",
            estimated(results, PARTS_ON_TIME).text,
            results->parts.figures[PARTS_IN_SYSTEM] > 0 ? " of those finished" : "",
            plain(results, PARTS_LATE).text, estimated(results, PARTS_TARDINESS_MEAN).text,
            plain(results, PARTS_TARDINESS_MAX).text);
    const ActorId bottleneck = results_bottleneck(results);
    if (bottleneck == ACTOR_NONE)
        return;
    g_string_append(out, "Bottleneck  ");
    text_append_safe(out, results->model->actors[bottleneck].name, false);
    g_string_append_printf(out, ", with a utilisation of %s\n",
                           text_percent(results_utilisation(&results->actors[bottleneck])).text);
}

static double blocked_seconds(const Results *results, ActorId id)
{
    const ActorType *type = results->model->actors[id].group->type;
    for (ActorFigure figure = ACTOR_EXTRA; figure < ACTOR_GROWING; figure++)
        if (g_strcmp0(actor_figure_name(type, figure).path, "blocked_time") == 0)
            return results->actors[id].figures[figure];
    return 0;
}

static void note_blocked_sources(GString *notes, const Results *results)
{
    Listing listing = listing_begin(MOST_NAMED);
    for (ActorId id = 0; id < results->model->actor_count; id++) {
        const double seconds = blocked_seconds(results, id);
        if (seconds > 0 && listing_add(&listing, results, id))
            g_string_append_printf(listing.text, " for %s", text_duration(seconds).text);
    }
    g_autofree char *names = listing_end(&listing);
    if (*names)
        g_string_append_printf(notes, "Sources that were blocked: %s.\n", names);
}

static void note_stranded(GString *notes, const Results *results)
{
    const bool stranded = results->parts.figures[PARTS_IN_SYSTEM] > 0 &&
                          results->model->run.until == TIME_NEVER &&
                          results->end != END_INTERRUPTED;
    if (!stranded && results->end != END_DEADLOCK)
        return;
    Listing listing = listing_begin(MOST_NAMED);
    for (ActorId id = 0; id < results->model->actor_count; id++) {
        const double content = results->actors[id].figures[ACTOR_CONTENT];
        if (content > 0 && listing_add(&listing, results, id))
            g_string_append_printf(listing.text, " holds %s", text_number(content).text);
    }
    g_autofree char *names = listing_end(&listing);
    g_string_append_printf(notes, "Parts are left %s: %s.\n", stranded ? "stranded" : "inside",
                           names);
}

static void note_growth(GString *notes, const Results *results)
{
    Listing listing = listing_begin(MOST_NAMED);
    for (ActorId id = 0; id < results->model->actor_count; id++)
        if (results_growing(&results->actors[id]))
            listing_add(&listing, results, id);
    g_autofree char *names = listing_end(&listing);
    if (*names)
        g_string_append_printf(
            notes,
            "Overloaded: the queue at %s grows without end.\n"
            "Its mean content, its mean stay and the flow times only reflect the run's length.\n",
            names);
}

static void append_notes(GString *out, const Results *results)
{
    g_autoptr(GString) notes = g_string_new(NULL);
    note_blocked_sources(notes, results);
    note_stranded(notes, results);
    note_growth(notes, results);
    if (results->warmup_unsettled)
        g_string_append(notes, "No steady state was found in the first half of the run; "
                               "a longer one may find it.\n");
    g_autofree char *deadlock = results_describe_deadlock(results);
    if (deadlock)
        g_string_append_printf(notes, "%c%s.\n", g_ascii_toupper(*deadlock), deadlock + 1);
    if (notes->len > 0)
        g_string_append_printf(out, "\n%s", notes->str);
}

void effort_append_summary(GString *out, const Effort *effort)
{
    g_string_append_printf(out, "\n%s events in %s, ", text_number((double)effort->events).text,
                           text_duration(effort->wall_seconds).text);
    if (effort->processes > 1)
        g_string_append_printf(out, "on %s processes with %s messages",
                               text_number(effort->processes).text,
                               text_number((double)effort->messages).text);
    else if (effort->threads > 1)
        g_string_append_printf(out, "on %u threads", effort->threads);
    else
        g_string_append(out, "in one process");
    if (effort->recoveries > 0)
        g_string_append_printf(out, "; it recovered from a lost worker %s%s",
                               effort->recoveries > 1 ? text_number(effort->recoveries).text
                                                      : "once",
                               effort->recoveries > 1 ? " times" : "");
    g_string_append(out, ".\n");
}

char *results_summary(const Results *results)
{
    GString *out = g_string_new(NULL);
    append_heading(out, results);
    append_headlines(out, results);
    summary_append_tables(out, results);
    append_notes(out, results);
    effort_append_summary(out, &results->effort);
    return g_string_free(out, false);
}
