/* Puts emulated machines where a model's equipment is expected: a Modbus server for each address,
 * and a client of the broker for each MQTT device. */
#ifndef TAKT_EMULATOR_H
#define TAKT_EMULATOR_H

#include "equipment/puppet.h"

typedef struct Emulator Emulator;

/* `devices` holds DeviceSettings of machines. On return every port is open, and is served. */
Emulator *emulator_start(const GPtrArray *devices, const Habits *habits, GError **error);
void emulator_stop(Emulator *emulator);

#endif
