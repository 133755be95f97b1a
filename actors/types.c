#include "kernel/type.h"

extern const ActorType source_type, determiner_type, machine_type, sink_type;

const ActorType *const actor_types[] = {
    &source_type, &determiner_type, &machine_type, &sink_type, NULL,
};
