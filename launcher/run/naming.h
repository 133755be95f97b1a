/* What each figure is called, and how to find one by its path in the JSON. */
#ifndef TAKT_NAMING_H
#define TAKT_NAMING_H

#include "run/results.h"
#include "text.h"

typedef struct {
    const char *path; /* within its object, with dots; NULL if there is no such figure */
    Measure measure;
    bool more_is_better;
} FigureName;

FigureName parts_figure_name(PartsFigure figure);
FigureName actor_figure_name(const ActorType *type, ActorFigure figure);

/* A value of `group_by` as a key. The caller frees it. */
char *label_name(Datum label);

/* One figure of a model. The name of a group of actors stands for results_fold of its members. */
typedef struct {
    enum { FIGURE_OF_RUN, FIGURE_OF_PARTS, FIGURE_OF_LABEL, FIGURE_OF_ACTORS } owner;
    FigureName name;
    unsigned index; /* PartsFigure or ActorFigure */
    Symbol label;
    const Group *group;
    ActorId actor; /* ACTOR_NONE for the whole group */
} Figure;

/* `path` is such as time, parts.throughput, groups.red.flow_time.mean or actors.mill.share.busy. */
bool figure_find(const Model *model, const char *path, Figure *figure, GError **error);
double figure_value(const Figure *figure, const Results *results);

#endif
