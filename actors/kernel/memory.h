/* Memory for the large tables that events touch at random. */
#ifndef TAKT_KERNEL_MEMORY_H
#define TAKT_KERNEL_MEMORY_H

#include <stddef.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

/* Zeroed, and aligned to a cache line. Free it with g_aligned_free. */
void *table_alloc(size_t size);

#endif
