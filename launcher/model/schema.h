/* The JSON Schema of a model file, made from the tables of keys. The caller owns each result. */
#ifndef TAKT_SCHEMA_H
#define TAKT_SCHEMA_H

#include "kernel/keys.h"

#include <jansson.h>

json_t *schema_of_model(void);

/* An object with these "properties" and no others. It refers to the model's "definitions". */
json_t *schema_of_keys(const Key *keys);

#endif
