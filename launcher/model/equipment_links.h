/* What each kind of link makes of a device's address and keys. Only for equipment.c. */
#ifndef TAKT_EQUIPMENT_LINKS_H
#define TAKT_EQUIPMENT_LINKS_H

#include "model/equipment.h"

/* Once the keys of `entry` are in `device`: reads the address, fills in the defaults that depend on
 * other keys, and checks that all go together. */
bool link_finish(Reader *reader, const Node *entry, DeviceSettings *device);

/* Whether both reach one device, whose machine each would then start. */
bool links_collide(const DeviceSettings *a, const DeviceSettings *b);

#endif
