#include "cli/cli.h"

#include "base/error.h"
#include "base/text.h"

#include <locale.h>

static const Command *const COMMANDS[] = {&FIT_COMMAND,      &MOVES_COMMAND,   &BUY_COMMAND,
                                          &SCHEDULE_COMMAND, &GOODPUT_COMMAND, &FAULTS_COMMAND,
                                          &PLAN_COMMAND};

/* NULL past the last. */
static const Command *command_at(size_t index)
{
    size_t plain = G_N_ELEMENTS(COMMANDS);
    const Command *command = index < plain ? COMMANDS[index] : &CXL_COMMANDS[index - plain];
    return command->name ? command : NULL;
}

/* Of the commands whose names begin with `group`. */
static void print_usage(FILE *stream, const char *group)
{
    g_autoptr(GString) text =
        g_string_new("fleetplan says what a compute fleet can really deliver.\n\n"
                     "Usage: fleetplan COMMAND [OPTION...]\n\n");
    for (size_t i = 0; command_at(i); i++)
        if (g_str_has_prefix(command_at(i)->name, group))
            g_string_append_printf(text, "  %-12s %s\n", command_at(i)->name,
                                   command_at(i)->summary);
    g_string_append_printf(
        text, "\nExample:\n  %s\n\nfleetplan COMMAND --help lists a command's options.\n",
        *group            ? "fleetplan cxl study --servers 96 --trace vms.csv"
        : cli_is_plugin() ? "kubectl fleetplan fit"
                          : "fleetplan fit --kube");
    (void)fputs(text->str, stream);
}

static bool deliver(const fp_report *report, fp_format format, const char *path, fp_error *error)
{
    return path && !text_equal(path, "-") ? fp_report_save(report, format, path, error)
                                          : fp_report_write(report, format, stdout, error);
}

/* `argv` begins with the last word of the command's name. */
static bool run(const char *group, char **argv, ExitStatus *status, fp_error *error)
{
    g_autofree char *name = g_strconcat(group, argv[0], NULL);
    const Command *command = NULL;
    for (size_t i = 0; command_at(i); i++)
        command = text_equal(name, command_at(i)->name) ? command_at(i) : command;
    if (!command)
        return fail(error, "there is no command \"%s\"; see fleetplan --help", name);

    g_autoptr(Arguments) arguments = arguments_parse(command, argv, error);
    fp_format format = FP_FORMAT_TABLE;
    fp_report *report = NULL;
    bool ok = arguments && arguments_check_outputs(arguments, NULL, error) &&
              cli_format(arguments, &format, error) &&
              command->run(arguments, &report, status, error) &&
              (!report || deliver(report, format, argument_text(arguments, "write"), error));
    fp_report_free(report);
    return ok;
}

int main(int argc, char **argv)
{
    /* Only so that GLib's help is in the terminal's encoding: numbers never follow the locale. */
    (void)setlocale(LC_CTYPE, "");
    g_autofree char *program = g_path_get_basename(argc ? argv[0] : "fleetplan");
    g_set_application_name(program);
    const char *group = argc > 1 && text_equal(argv[1], "cxl") ? "cxl " : "";
    char **words = argv + MIN(argc, *group ? 2 : 1);
    if (!*words || text_in(*words, "--help -h help")) {
        print_usage(*words ? stdout : stderr, group);
        return *words ? EXIT_ANSWERED : FP_ERROR_INPUT;
    }
    if (text_in(argv[1], "--version version")) {
        printf("fleetplan %s\n", fp_version());
        return EXIT_ANSWERED;
    }

    ExitStatus status = EXIT_ANSWERED;
    fp_error error;
    if (run(group, words, &status, &error))
        return (int)status;
    (void)fprintf(stderr, "fleetplan: %s\n", error.message);
    return (int)MIN(error.status, FP_ERROR_OTHER);
}
