/* One real device: its handshake on its link, in terms of the model's actors and parts. */
#ifndef TAKT_DEVICE_H
#define TAKT_DEVICE_H

#include "equipment/handshake.h"
#include "equipment/pacing.h"

typedef struct Device Device;

/* Begins to connect. */
Device *device_open(const Model *model, const DeviceSettings *settings,
                    const PacingOptions *options, GError **error);
/* Withdraws a command that was not taken. Only device_close may follow. */
void device_dismiss(Device *device);
/* Says so if a machine is left with a part. */
void device_close(Device *device);

/* Only queues it. `factor` is simulated seconds in a second of wall time. */
void device_command(Device *device, const Command *command, double factor);
/* Appends a Report, without its time, for each change that the device has shown. */
bool device_listen(Device *device, Time now, GArray *reports, GError **error);
/* Sends a call if one is due. Listen after it, before waiting for the descriptor. */
void device_speak(Device *device, Time now);

int device_descriptor(const Device *device);
Handshake *device_handshake(Device *device);
/* Appends a line. */
void device_health(const Device *device, GString *text);

#endif
