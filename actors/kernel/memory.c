#include "kernel/memory.h"

#include <glib.h>
#include <string.h>
#include <sys/mman.h>

/* With small pages, a large model spends a tenth of its time on translating addresses. */
void *table_alloc(size_t size)
{
    const size_t unit = size < HUGE_PAGE / 4 ? CACHE_LINE : HUGE_PAGE;
    const size_t units = size / unit + (size % unit > 0 || size == 0);
    void *table = g_aligned_alloc(units, unit, unit);
    if (unit == HUGE_PAGE)
        madvise(table, units * unit, MADV_HUGEPAGE);
    return memset(table, 0, size);
}
