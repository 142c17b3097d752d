/* Loading a fleet: its nodes and the work that runs on them or waits for them. */
#ifndef FLEETPLAN_FLEET_H
#define FLEETPLAN_FLEET_H

#include <fleetplan/base.h>

/* Immutable once loaded, so threads may share it. */
typedef struct fp_fleet fp_fleet;

/* Which times of workloads are read, for a scheduler to replay. */
typedef enum {
    FP_TIMES_NONE,    /* with a warning if there are any */
    FP_TIMES_PLAIN,   /* start, and end or duration */
    FP_TIMES_ANY,     /* also a trace's creation_time and deletion_time */
    FP_TIMES_SKIPPED, /* none, and no warning */
} fp_times;

/* Each list ends with NULL, or is NULL. A file may be gzipped; "-" is standard input. */
typedef struct {
    size_t size;
    const char *const *dumps;     /* Kubernetes JSON or YAML; Slurm text or JSON; folders */
    const char *const *nodes;     /* CSV */
    const char *const *workloads; /* CSV */
    const char *const *manifests; /* Kubernetes workloads to ask about */
    const char *const *shapes;    /* workloads to ask about, such as "cpu=2,memory=8Gi" */
    int64_t expendable_below;     /* unless 0, pods of a lower priority are the placeholders */
    const char *const *catalogs;  /* CSV: the types of node that can be bought */
    const char *const *mixes;     /* CSV, as for workloads: what a scheduler expects to arrive */
    int64_t times;                /* an fp_times */
    const char *const *labels;    /* CSV: more labels, by node name */
    const char *const *jobs;      /* jobs to ask about, as sbatch's options: "-N2 --gres=gpu:8" */
    const char *const *scripts;   /* the same, from batch scripts */
    int64_t movable_jobs;         /* 1 lets running Slurm jobs of one node move */
    int64_t kube, slurm;          /* 1 runs kubectl, or scontrol, to list the cluster */
    const char *context, *kubeconfig; /* for kubectl */
    fp_progress progress;
    const fp_cancel *cancel; /* or NULL */
    /* For a manifest that names no namespace. NULL takes the context's, or else "default". */
    const char *default_namespace;
    const char *const *contexts;      /* more, each a cluster of its own */
    const char *const *cluster_names; /* one for each cluster, in place of its own; "" for none */
    /* Gets "" before each run of kubectl, and then what that says to its user, such as a login
     * code. With a listener, kubectl may read standard input if that is a terminal. */
    fp_listener prompts;
    /* 1 makes an expendable_below of 0 count too. By default, a placeholder has a priority below
     * -10, or a negative one and a pause container. */
    int64_t expendable_below_zero;
    const char *const *startup_taints; /* keys of taints that go once a node is set up */
    int64_t any_arch; /* 1 lets moves and purchases put work on another architecture */
    /* Kubernetes manifests that fp_check_run() is to check. Their quotas, autoscalers and the like
     * replace the cluster's, so such a fleet is for that question alone. */
    const char *const *apply;
    const char *const *podless_kinds; /* unknown kinds among those that make no pods */
    /* 1 also reads what only kube-scheduler's scores need. Without that, rolls and scripts take it
     * to choose by CPU and memory alone. */
    int64_t preferences;
    /* For every table: "memory_gib=YOUR HEADER", "ignore=HEADER", or either with "@FILE" behind. */
    const char *const *columns;
    const char *region; /* whose rows of a catalog are taken; NULL for the fleet's own */
    const char *resize; /* "vpa", or a file of recommended requests; or NULL */
    /* A folder of dated dumps, or NULL. Every scenario then has the growth that they show. */
    const char *growth_from;
    const char *today; /* from which that is counted, as 2026-03-01; or NULL */
    /* 1 takes job logs among the dumps: sacct's output, SWF, or CSV with times. It also keeps the
     * times of Slurm's running and pending jobs. */
    int64_t jobs_to_replay;
    double sacct_s; /* above 0, it runs sacct for the jobs of so long back, unless there is a log */
    int64_t threads; /* the most that read a large JSON file; 0 for every core */
} fp_load_options;

#define FP_LOAD_OPTIONS_INIT                                                                       \
    {                                                                                              \
        .size = sizeof(fp_load_options)                                                            \
    }

/* Fails if the input holds several clusters: fp_clusters_load() takes those. */
FP_API bool fp_fleet_load(fp_fleet **fleet, const fp_load_options *options, fp_error *error);
FP_API void fp_fleet_free(fp_fleet *fleet);

/* What the input held that is doubtful or not modelled. NULL past the last one. */
FP_API const char *fp_fleet_warning(const fp_fleet *fleet, size_t index);

#endif
