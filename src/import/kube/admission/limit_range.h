/* LimitRanges: the defaults that they give containers, and the pods and claims that they refuse. */
#pragma once

#include "import/kube/admission/policies.h"

void kube_read_limit_range(Kube *kube, Value object, Ref ref);

Intake limit_ranges_default(Kube *kube, LimitRanges ranges, Intake intake);

/* A resource that the pod leaves to two LimitRanges with different defaults, or NULL. */
const char *limit_ranges_dispute(LimitRanges ranges, const Intake *intake);

/* Why they refuse a pod that has its defaults, or one of these claims; or NULL. */
const char *limit_ranges_refuse_pod(Interner *interner, LimitRanges ranges, const Intake *intake);
const char *limit_ranges_refuse_claims(Interner *interner, LimitRanges ranges, NewClaims claims);

/* Why no API server takes a pod whose request is above its limit, or NULL if it has none such. */
const char *request_above_limit(Interner *interner, const Intake *stated, const Intake *defaulted);
