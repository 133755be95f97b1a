/* --report: one HTML file that needs nothing else. This side gathers the data, each kind within a
 * bound that no length of run or size of model changes; page*.js draws it. */
#ifndef TAKT_PAGE_H
#define TAKT_PAGE_H

#include "run/observer.h"
#include "run/results.h"

#include <stdio.h>

typedef struct Page Page;

/* The scenario must outlive it. */
Page *page_new(const Scenario *scenario);
void page_free(Page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Page, page_free)

Observer *page_observer(Page *page);

/* With replications, the observer has followed the first. */
void page_write(Page *page, const Results *results, FILE *stream);

/* `sweep` is the JSON of `takt sweep`, and stays the caller's. */
void page_write_sweep(json_t *sweep, const ModelRequest *request, FILE *stream);

#endif
