/* Finding the classes and nodes that a user names. */
#pragma once

#include "fleet/state.h"

/* Appends the classes of demand that a pattern means: the one with that name, or else those whose
 * name ends in it, or else those that hold it. "*" and ".." stand for any text. */
bool choose_classes(const Fleet *fleet, const char *pattern, GArray *classes, fp_error *error);

/* The same, where it must be one class. */
bool choose_class(const Fleet *fleet, const char *pattern, Id *class, fp_error *error);

/* Sets `chosen`, by node, from a label selector that must match some node. */
bool choose_nodes(const Fleet *fleet, const char *selector, bool *chosen, fp_error *error);

/* The nodes' own spelling of a label key that some node must have. */
const char *choose_label(const Fleet *fleet, const char *key, fp_error *error);
