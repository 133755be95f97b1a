/* The JSON Schema of a model file, made from the tables of keys. The caller owns the result. */
#ifndef TAKT_SCHEMA_H
#define TAKT_SCHEMA_H

#include <jansson.h>

json_t *schema_of_model(void);

#endif
