#include "report/console.h"

#include "text.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

/* In microseconds. */
enum { QUIET_START = 500000, REDRAW_PERIOD = 100000 };
enum { BAR_WIDTH = 20 };

/* There is one terminal. */
static bool progress_on_screen;

void progress_erase(void)
{
    if (progress_on_screen)
        (void)fputs("\r\033[K", stderr);
    progress_on_screen = false;
}

static void print_line(const char *prefix, const char *text)
{
    g_autoptr(GString) line = g_string_new(prefix);
    text_append_safe(line, text, true);
    progress_erase();
    (void)fprintf(stderr, "%s\n", line->str);
}

void console_notice(const char *text)
{
    print_line("takt: ", text);
}

void console_error(const char *text)
{
    const bool has_place = g_regex_match_simple("^[^\\n]*?:\\d+:\\d+: ", text, G_REGEX_RAW, 0);
    print_line(has_place ? "" : "takt: ", text);
}

static bool is_due(Progress *progress)
{
    const gint64 now = g_get_monotonic_time();
    if (now < progress->began + QUIET_START || now < progress->shown + REDRAW_PERIOD)
        return false;
    progress->shown = now;
    /* A job in the background leaves the terminal alone. */
    return tcgetpgrp(STDERR_FILENO) == getpgrp() ||
           (isatty(STDERR_FILENO) && tcgetsid(STDERR_FILENO) < 0);
}

/* `share` is NAN if the end is not known. `pace` is what is left, over what this process has done.
 */
static void draw(const Progress *progress, const char *state, double share, double pace)
{
    g_autoptr(GString) line = g_string_new(NULL);
    if (!isnan(share)) {
        const int filled = (int)(share * BAR_WIDTH);
        g_string_printf(line, "[%.*s%*s] %3.0f%%  ", filled, "####################",
                        BAR_WIDTH - filled, "", floor(share * 100));
    }
    g_string_append(line, state);
    const double left = time_seconds(progress->shown - progress->began) * pace;
    if (isfinite(left))
        g_string_append_printf(line, ", about %s left", text_duration(ceil(left)).text);
    struct winsize window = {0};
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0)
        g_string_truncate(line, window.ws_col - 1U);
    (void)fprintf(stderr, "\r%s\033[K", line->str);
    progress_on_screen = true;
}

static void tick(Observer *observer, Engine *engine, const Figures *figures)
{
    (void)figures;
    Progress *progress = (Progress *)observer;
    if (!is_due(progress))
        return;
    const double now = time_seconds(engine_clock(engine));
    const double until = progress->until == TIME_NEVER ? NAN : time_seconds(progress->until);
    g_autofree char *state = g_strconcat(text_duration(now).text, " simulated", NULL);
    draw(progress, state, now / until, (until - now) / now);
}

void progress_init(Progress *progress, Time until, const char *noun)
{
    *progress = (Progress){{.tick = tick}, until, noun, .began = g_get_monotonic_time()};
}

void progress_count(void *progress, uint64_t done, uint64_t total)
{
    Progress *counted = progress;
    if (!is_due(counted))
        return;
    total = MAX(total, done);
    g_autofree char *state = g_strdup_printf("%s of %s %s", text_number((double)done).text,
                                             text_number((double)total).text, counted->noun);
    draw(counted, state, (double)done / (double)total,
         (double)(total - done) / (double)(done - counted->head_start));
}
