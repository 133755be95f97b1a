#include "kernel/type.h"

extern const ActorType source_type, determiner_type, machine_type, sink_type;
extern const ActorType queue_type, delay_type, input_switch_type, output_switch_type, gate_type,
    replicator_type, multicast_type, batch_type, unbatch_type, assemble_type, split_type,
    resource_type, acquire_type, release_type, custom_type;

const ActorType *const actor_types[] = {
    &source_type,    &determiner_type,   &machine_type,       &sink_type,     &queue_type,
    &delay_type,     &input_switch_type, &output_switch_type, &gate_type,     &replicator_type,
    &multicast_type, &batch_type,        &unbatch_type,       &assemble_type, &split_type,
    &resource_type,  &acquire_type,      &release_type,       &custom_type,   NULL,
};
