/* When each class runs out of room, if all grow together and nothing is bought or moved. */
#pragma once

#include "capacity/repair/mover.h"
#include "capacity/scenario/scenario.h"

/* A new array: by class, the day of its first refusal, or -1. */
int32_t *scenario_run_out(const Scenario *scenario, SearchOptions options);

/* As scenario_new(). Where the fleet has a history, it also has those days for each pace. */
Scenario *scenario_with_forecast(const Fleet *fleet, const fp_scenario_options *options,
                                 ScenarioExtras extras, uint64_t seed, const fp_cancel *cancel,
                                 fp_error *error);
