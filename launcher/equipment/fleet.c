#include "equipment/fleet.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum { DESCRIPTORS_PER_DEVICE = 6 };

static Handshake *handshake_at(const Fleet *fleet, guint place)
{
    return device_handshake(fleet->devices->pdata[place]);
}

/* libmodbus and libmosquitto use select(), which takes only descriptors below 1024, and a cluster
 * may use up those. So some are kept free from before it starts. */
static void reserve_descriptors(GArray *reserved)
{
    for (int i = 0; i < DESCRIPTORS_PER_DEVICE; i++) {
        const int descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
        if (descriptor >= 0)
            g_array_append_val(reserved, descriptor);
    }
}

static void close_descriptor(void *descriptor)
{
    close(*(int *)descriptor);
}

Fleet fleet_new(const Equipment *equipment)
{
    Fleet fleet = {
        .equipment = equipment,
        .devices = g_ptr_array_new_with_free_func((GDestroyNotify)device_close),
        .reserved = g_array_new(FALSE, FALSE, sizeof(int)),
    };
    g_array_set_clear_func(fleet.reserved, close_descriptor);
    for (uint32_t i = 0; equipment && i < equipment->count; i++) {
        fleet.has_virtual |= equipment->devices[i].virtual_time;
        fleet.has_real |= !equipment->devices[i].virtual_time;
        reserve_descriptors(fleet.reserved);
    }
    return fleet;
}

bool fleet_open(Fleet *fleet, const Model *model, const PacingOptions *options, GError **error)
{
    g_array_set_size(fleet->reserved, 0);
    for (uint32_t i = 0; i < fleet->equipment->count; i++) {
        Device *device = device_open(model, &fleet->equipment->devices[i], options, error);
        if (!device)
            return false;
        g_ptr_array_add(fleet->devices, device);
    }
    return true;
}

void fleet_close(Fleet *fleet)
{
    /* All of them first, because closing a dead link takes a while. */
    for (guint i = 0; i < fleet->devices->len; i++)
        device_dismiss(fleet->devices->pdata[i]);
    g_ptr_array_set_size(fleet->devices, 0);
}

void fleet_clear(Fleet *fleet)
{
    g_ptr_array_unref(fleet->devices);
    g_array_unref(fleet->reserved);
}

void fleet_speak(Fleet *fleet, Time now, bool to_virtual)
{
    for (guint i = 0; i < fleet->devices->len; i++)
        if (to_virtual || !handshake_at(fleet, i)->settings->virtual_time)
            device_speak(fleet->devices->pdata[i], now);
}

bool fleet_sleep(const Fleet *fleet, Time wake_at)
{
    struct pollfd polls[DEVICE_LIMIT];
    for (guint i = 0; i < fleet->devices->len; i++) {
        polls[i] = (struct pollfd){device_descriptor(fleet->devices->pdata[i]), POLLIN, 0};
        wake_at = MIN(wake_at, handshake_due(handshake_at(fleet, i)));
    }
    const Time left = wake_at - g_get_monotonic_time();
    const struct timespec span = {left / TIME_SECOND, left % TIME_SECOND * 1000};
    return left <= 0 || ppoll(polls, fleet->devices->len, &span, NULL) >= 0 || errno != EINTR;
}

bool fleet_is_greeted(const Fleet *fleet)
{
    for (guint i = 0; i < fleet->devices->len; i++)
        if (handshake_at(fleet, i)->stage != STAGE_READY && !handshake_at(fleet, i)->silent)
            return false;
    return true;
}

bool fleet_has_more(const Fleet *fleet)
{
    for (guint i = 0; i < fleet->devices->len; i++)
        if (handshake_has_more(handshake_at(fleet, i)))
            return true;
    return false;
}

Time fleet_bound(const Fleet *fleet, Time reached)
{
    Time bound = TIME_NEVER;
    for (guint i = 0; i < fleet->devices->len; i++) {
        const Handshake *handshake = handshake_at(fleet, i);
        if (!handshake->settings->virtual_time)
            continue;
        if (handshake->expecting)
            return reached;
        if (handshake_promise(handshake) != TIME_NEVER)
            bound = MIN(bound, handshake_promise(handshake) - 1);
    }
    return bound;
}

bool fleet_grant(Fleet *fleet, Time time)
{
    bool granted = false;
    for (guint i = 0; i < fleet->devices->len; i++) {
        Handshake *handshake = handshake_at(fleet, i);
        if (handshake->settings->virtual_time && !handshake->expecting &&
            handshake_promise(handshake) == time) {
            handshake_grant(handshake, time);
            granted = true;
        }
    }
    return granted;
}

void fleet_health(const Fleet *fleet, GString *text)
{
    for (guint i = 0; i < fleet->devices->len; i++)
        device_health(fleet->devices->pdata[i], text);
}
