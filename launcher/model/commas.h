/* Inside brackets and braces, YAML splits 2,5 into two items. These refuse that where one number
 * was probably meant. The entries are in the order of the file. */
#ifndef TAKT_COMMAS_H
#define TAKT_COMMAS_H

#include "model/node.h"

bool commas_check_list(const Entry *entries, uint32_t count, GError **error);
bool commas_check_map(const Entry *entries, uint32_t count, GError **error);

#endif
