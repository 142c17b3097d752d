#include "cli/cli.h"

#include "base/error.h"
#include "base/text.h"

#include <locale.h>

static const Command *const COMMANDS[] = {&FIT_COMMAND, &MOVES_COMMAND, &BUY_COMMAND,
                                          &GOODPUT_COMMAND, &FAULTS_COMMAND};

static void print_usage(FILE *stream)
{
    g_autoptr(GString) text =
        g_string_new("fleetplan says what a compute fleet can really deliver.\n\n"
                     "Usage: fleetplan COMMAND [OPTION...]\n\n");
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        g_string_append_printf(text, "  %-8s %s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    g_string_append(text, "\nExample:\n  kubectl get nodes,pods -A -o json | fleetplan fit -\n\n"
                          "fleetplan COMMAND --help lists a command's options.\n");
    (void)fputs(text->str, stream);
}

static bool run(char **argv, ExitStatus *status, fp_error *error)
{
    const Command *command = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++)
        command = text_equal(argv[0], COMMANDS[i]->name) ? COMMANDS[i] : command;
    if (!command)
        return fail(error, "there is no command \"%s\"; see fleetplan --help", argv[0]);

    g_autoptr(Arguments) arguments = arguments_parse(command, argv, error);
    fp_format format = FP_FORMAT_TABLE;
    fp_report *report = NULL;
    bool ok = arguments && cli_format(arguments, &format, error) &&
              command->run(arguments, &report, status, error) &&
              fp_report_write(report, format, stdout, error);
    fp_report_free(report);
    return ok;
}

int main(int argc, char **argv)
{
    /* Only so that GLib's help is in the terminal's encoding: numbers never follow the locale. */
    (void)setlocale(LC_CTYPE, "");
    if (argc < 2 || text_in(argv[1], "--help -h help")) {
        print_usage(argc < 2 ? stderr : stdout);
        return argc < 2 ? FP_ERROR_INPUT : EXIT_ANSWERED;
    }
    if (text_in(argv[1], "--version version")) {
        printf("fleetplan %s\n", fp_version());
        return EXIT_ANSWERED;
    }

    ExitStatus status = EXIT_ANSWERED;
    fp_error error;
    if (run(argv + 1, &status, &error))
        return (int)status;
    (void)fprintf(stderr, "fleetplan: %s\n", error.message);
    return (int)error.status;
}
