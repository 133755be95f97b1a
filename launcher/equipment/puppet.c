#include "equipment/puppet.h"

#include <stdio.h>

Puppet puppet_new(const DeviceSettings *settings, const Habits *habits)
{
    return (Puppet){settings, habits, .fails_at = TIME_NEVER, .repaired_at = TIME_NEVER,
                    .done_at = TIME_NEVER};
}

static void say(const Puppet *puppet, const char *what)
{
    if (!puppet->habits->quiet)
        fprintf(stderr, "%s %s part %u\n", puppet->settings->name, what, puppet->part);
}

static void start(Puppet *puppet, const Call *call, Time now)
{
    const Habits *habits = puppet->habits;
    const Time cycle =
        habits->cycle >= 0 ? habits->cycle : time_round((double)call->duration * habits->slower);
    puppet->answer.accepted = call->sequence;
    puppet->part = call->part;
    puppet->done_at = now + cycle;
    if (habits->fail_every && call->sequence % habits->fail_every == 0) {
        puppet->fails_at = now + cycle / 2;
        puppet->repaired_at = puppet->fails_at + habits->repair;
        puppet->done_at += habits->repair;
    }
    say(puppet, "starts");
}

void puppet_hear(Puppet *puppet, const Call *call, Time now)
{
    Answer *answer = &puppet->answer;
    answer->beat = call->beat;
    if (call->kind == CALL_HELLO)
        answer->session = call->session;
    if (call->kind == CALL_START && call->session != 0 && call->session == answer->session &&
        call->sequence == answer->accepted + 1 && answer->done == answer->accepted)
        start(puppet, call, now);
}

static bool has_come(Time *time, Time now)
{
    const bool come = *time <= now;
    if (come)
        *time = TIME_NEVER;
    return come;
}

bool puppet_work(Puppet *puppet, Time now)
{
    const bool changes = puppet_due(puppet) <= now;
    if (has_come(&puppet->fails_at, now)) {
        puppet->answer.downs++;
        say(puppet, "breaks down on");
    }
    if (has_come(&puppet->repaired_at, now)) {
        puppet->answer.ups++;
        say(puppet, "goes on with");
    }
    if (has_come(&puppet->done_at, now)) {
        puppet->answer.done = puppet->answer.accepted;
        say(puppet, "finishes");
    }
    return changes;
}

Time puppet_due(const Puppet *puppet)
{
    return MIN(puppet->fails_at, MIN(puppet->repaired_at, puppet->done_at));
}
