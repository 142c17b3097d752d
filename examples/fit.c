/* Prints the classes of a Kubernetes dump that need more room than there is. */
#include <fleetplan/fleetplan.h>

#include <inttypes.h>

int main(int argc, char **argv)
{
    fp_load_options input = FP_LOAD_OPTIONS_INIT;
    input.dumps = (const char *[]){argc > 1 ? argv[1] : "-", NULL};

    fp_error error;
    fp_fleet *fleet = NULL;
    fp_fit *fit = NULL;
    bool ok = fp_fleet_load(&fleet, &input, &error) && fp_fit_run(&fit, fleet, NULL, &error);
    for (size_t i = 0; ok && fp_fit_class(fit, i); i++) {
        const fp_class_fit *figures = fp_fit_class(fit, i);
        if (figures->need > figures->fits_now)
            printf("%s needs %" PRId64 "; %" PRId64 " fit now, %" PRId64 " with moves\n",
                   figures->name, figures->need, figures->fits_now, figures->fits_with_moves);
    }
    if (!ok)
        (void)fprintf(stderr, "%s\n", error.message);
    fp_fit_free(fit);
    fp_fleet_free(fleet);
    return ok ? 0 : (int)error.status;
}
