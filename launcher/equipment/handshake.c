#include "equipment/handshake.h"

enum {
    HEARTBEAT = TIME_SECOND / 4,
    GREETING_BEAT = TIME_SECOND / 20,
    /* Silence takes this many calls as well as time, so a stall of takt's own is not mistaken. */
    SILENT_CALLS = 5,
    /* A counter that gains more between two answers is garbage, or has its words swapped. */
    LEAP_LIMIT = 60000,
};

/* Sessions and beats fit a signed 32-bit number, which is all that some controllers have. */
static uint32_t nonzero_bits(uint64_t random, unsigned bits)
{
    return (uint32_t)(random % ((UINT32_C(1) << bits) - 1)) + 1;
}

void handshake_init(Handshake *handshake, const DeviceSettings *settings, uint64_t random)
{
    const uint32_t beat = nonzero_bits(random >> 32, 30);
    *handshake = (Handshake){
        .settings = settings,
        .session = nonzero_bits(random, 31),
        .beat = beat,
        .full_beat = beat,
        .last.beat = beat,
        .urgent = true,
    };
}

void handshake_clear(Handshake *handshake)
{
    g_queue_clear_full(&handshake->commands, g_free);
}

void handshake_command(Handshake *handshake, const Call *command, Time time)
{
    handshake->urgent |=
        g_queue_is_empty(&handshake->commands) || handshake->settings->virtual_time;
    handshake->time = MAX(handshake->time, time);
    handshake->expecting = true;
    g_queue_push_tail(&handshake->commands, g_memdup2(command, sizeof *command));
}

static Time heartbeat(const Handshake *handshake)
{
    const Time usual = handshake->stage == STAGE_READY ? HEARTBEAT : GREETING_BEAT;
    return MIN(usual, handshake->settings->silence / SILENT_CALLS);
}

Time handshake_due(const Handshake *handshake)
{
    return handshake->urgent ? 0 : handshake->called_at + heartbeat(handshake);
}

static bool has_echoed(const Handshake *handshake, uint32_t beat)
{
    return (int32_t)(handshake->last.beat - beat) >= 0;
}

/* No command goes out over a link that seems dead, where its fate would be unknown. */
static bool may_say_all(const Handshake *handshake)
{
    if (handshake->stage == STAGE_PROBING)
        return false;
    if (handshake->told || handshake->stage == STAGE_GREETING)
        return has_echoed(handshake, handshake->full_beat);
    return handshake->unanswered < 3;
}

static Call say_all(Handshake *handshake, Time now)
{
    Call call = {.sequence = handshake->last.accepted};
    const Call *command = g_queue_peek_head(&handshake->commands);
    if (handshake->stage == STAGE_GREETING) {
        call.kind = CALL_HELLO;
    } else if (command) {
        call = *command;
        call.sequence = handshake->last.accepted + 1;
        call.more = handshake->commands.length - 1;
        if (!handshake->told)
            handshake->told_at = now;
        handshake->told = true;
    }
    call.session = handshake->session;
    call.time = handshake->time;
    return call;
}

bool handshake_call(Handshake *handshake, Time now, Call *call)
{
    if (now < handshake_due(handshake))
        return false;
    *call = may_say_all(handshake) ? say_all(handshake, now) : (Call){0};
    call->beat = ++handshake->beat;
    if (call->session)
        handshake->full_beat = call->beat;
    if (handshake->unanswered++ == 0)
        handshake->asked_at = now;
    handshake->called_at = now;
    handshake->urgent = false;
    return true;
}

bool handshake_farewell(Handshake *handshake, Call *call)
{
    *call = (Call){
        .beat = ++handshake->beat,
        .session = handshake->session,
        .sequence = handshake->last.accepted,
        .time = handshake->time,
    };
    return handshake->stage != STAGE_PROBING;
}

static void tell(GArray *news, ReportKind kind)
{
    g_array_append_val(news, kind);
}

static void set_down(Handshake *handshake, bool down, GArray *news)
{
    if (handshake->down != down)
        tell(news, down ? REPORT_DOWN : REPORT_UP);
    handshake->down = down;
}

/* Counting begins at this answer. */
static Breach hear_probed(Handshake *handshake, const Answer *answer)
{
    Answer *last = &handshake->last;
    *last = *answer;
    /* A cycle in the virtual time of an earlier run would never end, so the greeting drops it. */
    if (handshake->settings->virtual_time)
        last->done = last->accepted;
    handshake->busy = handshake->settings->role == ROLE_MACHINE && last->accepted != last->done;
    if (handshake->busy)
        return handshake->settings->waits_if_busy ? BREACH_NONE : BREACH_BUSY;
    handshake->stage = STAGE_GREETING;
    handshake->full_beat = answer->beat;
    handshake->urgent = handshake->expecting = true;
    return BREACH_NONE;
}

/* Only an idle machine is known to have lost nothing that matters. */
static Breach hear_stranger(Handshake *handshake, const Answer *answer)
{
    const DeviceSettings *settings = handshake->settings;
    handshake->stage = STAGE_PROBING;
    if (answer->session != 0)
        return BREACH_TAKEN_OVER;
    if (settings->role != ROLE_MACHINE || settings->virtual_time || handshake->told ||
        handshake->working)
        return BREACH_RESTARTED;
    handshake->session = nonzero_bits(handshake->session, 31);
    return hear_probed(handshake, answer);
}

static bool follows(const Handshake *handshake, const Answer *answer)
{
    const Answer *last = &handshake->last;
    const uint32_t accepted = answer->accepted - last->accepted;
    if (accepted > handshake->told)
        return false;
    switch (handshake->settings->role) {
    case ROLE_MACHINE:
        return answer->done - last->done <= accepted + handshake->working &&
               answer->downs - last->downs <= LEAP_LIMIT && answer->ups - last->ups <= LEAP_LIMIT;
    case ROLE_SOURCE:
        return answer->parts - last->parts <= LEAP_LIMIT;
    default:
        return answer->pairs - last->pairs <= 1;
    }
}

/* A slow poll may find several breakdowns and a finished part at once. A machine that is down now
 * finished its part before it broke. */
static void hear_machine(Handshake *handshake, const Answer *answer, GArray *news)
{
    const bool down = answer->downs != answer->ups;
    const uint32_t breakdowns = answer->downs - handshake->last.downs;
    for (uint32_t i = down; i < breakdowns; i++) {
        set_down(handshake, false, news);
        set_down(handshake, true, news);
    }
    if (!down || breakdowns > 0)
        set_down(handshake, false, news);
    if (answer->done != handshake->last.done)
        tell(news, REPORT_DONE);
    set_down(handshake, down, news);
    handshake->working = answer->accepted != answer->done;
}

static void hear_source(Handshake *handshake, const Answer *answer, GArray *news)
{
    for (uint32_t parts = handshake->last.parts; parts != answer->parts; parts++)
        tell(news, REPORT_PART);
    if (answer->exhausted && !handshake->exhausted)
        tell(news, REPORT_EXHAUSTED);
    handshake->exhausted |= answer->exhausted != 0;
}

static void hear_changes(Handshake *handshake, const Answer *answer, GArray *news)
{
    if (answer->accepted != handshake->last.accepted) {
        g_free(g_queue_pop_head(&handshake->commands));
        handshake->told = false;
    }
    if (handshake->settings->role == ROLE_MACHINE) {
        hear_machine(handshake, answer, news);
    } else if (handshake->settings->role == ROLE_SOURCE) {
        hear_source(handshake, answer, news);
    } else if (answer->pairs != handshake->last.pairs) {
        tell(news, REPORT_PAIR);
    }
    handshake->last = *answer;
    handshake->stage = STAGE_READY;
    handshake->urgent |= !handshake->told && !g_queue_is_empty(&handshake->commands);
}

static bool has_settled(const Handshake *handshake)
{
    return handshake->stage == STAGE_READY && !handshake->urgent &&
           handshake->last.beat == handshake->beat && handshake->full_beat == handshake->beat;
}

static Breach check_promise(Handshake *handshake, bool changed)
{
    if (changed && !handshake->expecting)
        return BREACH_PROMISE;
    if (!has_settled(handshake))
        return BREACH_NONE;
    handshake->expecting = false;
    return handshake_promise(handshake) > handshake->time ? BREACH_NONE : BREACH_PROMISE;
}

Breach handshake_hear(Handshake *handshake, const Answer *answer, GArray *news)
{
    const uint32_t gain = answer->beat - handshake->last.beat;
    const bool fresh = gain > 0;
    if (gain > handshake->beat - handshake->last.beat || !(fresh || handshake->heard))
        return BREACH_NONE;
    if (fresh) {
        handshake->heard = true;
        handshake->silent = false;
        handshake->unanswered = 0;
        /* A ping has got through, so what it stood in for can now be said. */
        handshake->urgent |= handshake->stage != STAGE_PROBING && answer->beat == handshake->beat &&
                             handshake->beat != handshake->full_beat;
    }
    if (handshake->stage == STAGE_PROBING)
        return fresh ? hear_probed(handshake, answer) : BREACH_NONE;
    if (answer->session != handshake->session) {
        if (fresh && handshake->stage == STAGE_READY)
            return hear_stranger(handshake, answer);
        handshake->last.beat = answer->beat;
        return BREACH_NONE;
    }
    /* With an old beat it may be an older answer that comes again. */
    if (!follows(handshake, answer))
        return fresh ? BREACH_COUNTERS : BREACH_NONE;
    if (handshake->silent)
        return BREACH_NONE;
    const guint before = news->len;
    hear_changes(handshake, answer, news);
    return handshake->settings->virtual_time ? check_promise(handshake, news->len > before)
                                             : BREACH_NONE;
}

Breach handshake_watch(Handshake *handshake, Time now, GArray *news)
{
    if (handshake->unanswered < SILENT_CALLS ||
        now - handshake->asked_at < handshake->settings->silence)
        return BREACH_NONE;
    handshake->silent = true;
    if (!handshake->settings->down_on_silence)
        return BREACH_SILENT;
    set_down(handshake, true, news);
    return BREACH_NONE;
}

bool handshake_has_more(const Handshake *handshake)
{
    if (handshake->settings->role != ROLE_MACHINE)
        return !handshake->exhausted;
    return handshake->working || handshake->down || handshake->commands.length > 0;
}

Time handshake_promise(const Handshake *handshake)
{
    const Time promise = handshake->last.promise;
    return promise == 0 || promise > TIME_LIMIT ? TIME_NEVER : promise;
}

void handshake_grant(Handshake *handshake, Time time)
{
    handshake->time = time;
    handshake->urgent = handshake->expecting = true;
}
