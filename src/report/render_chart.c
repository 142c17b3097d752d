/* A chart for a terminal: a mark for each point, and dots along the line between them. */
#include "report/report.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

enum {
    HEIGHT = 13,
    WIDTH = 73,
    LABEL_WIDTH = 12
};

static const char MARKS[MOST_SERIES + 1] = "*o+x#@";

typedef struct {
    const Block *chart;
    Range x;
    double top;
    bool by_ratio; /* the x axis is logarithmic */
    char canvas[HEIGHT][WIDTH + 1];
} Plot;

static double value_at(const Block *chart, size_t row, size_t column)
{
    return json_object_get_double(table_cell(chart, row, column));
}

static void find_axes(Plot *plot)
{
    const Block *chart = plot->chart;
    plot->x = (Range){value_at(chart, 0, 0), value_at(chart, table_rows(chart) - 1, 0)};
    plot->by_ratio = plot->x.low > 0 && plot->x.high > 8 * plot->x.low;
    for (size_t r = 0; r < table_rows(chart); r++)
        for (size_t c = 1; c < chart->columns.count; c++)
            plot->top = fmax(plot->top, value_at(chart, r, c));
}

static int place_of(const Plot *plot, size_t row)
{
    double x = value_at(plot->chart, row, 0);
    double share = plot->by_ratio ? log(x / plot->x.low) / log(plot->x.high / plot->x.low)
                                  : (x - plot->x.low) / (plot->x.high - plot->x.low);
    return (int)lround(share * (WIDTH - 1));
}

static void put(Plot *plot, int place, double y, char mark)
{
    char *spot = &plot->canvas[lround((1 - fmax(y, 0) / plot->top) * (HEIGHT - 1))][place];
    if (*spot == ' ' || mark != '.')
        *spot = mark;
}

static void draw_series(Plot *plot, size_t column)
{
    for (size_t r = 0; r < table_rows(plot->chart); r++) {
        double y = value_at(plot->chart, r, column);
        int place = place_of(plot, r), from = r ? place_of(plot, r - 1) : place;
        for (int between = from + 1; between < place; between++) {
            double before = value_at(plot->chart, r - 1, column);
            put(plot, between, before + (y - before) * (between - from) / (place - from), '.');
        }
        put(plot, place, y, MARKS[column - 1]);
    }
}

static void append_canvas(Plot *plot, GString *out)
{
    for (int line = 0; line < HEIGHT; line++) {
        double y = plot->top * (HEIGHT - 1 - line) / (HEIGHT - 1);
        Cell cell = line % 6 ? NULL : cell_number(y);
        g_autofree char *label = cell_as_text(cell, plot->chart->columns.items[1].type);
        json_object_put(cell);
        g_string_append_printf(out, "%*s |%s\n", LABEL_WIDTH, label,
                               g_strchomp(plot->canvas[line]));
    }
}

/* Each point is labelled, if the label before it leaves room. */
static void append_x_axis(const Plot *plot, GString *out)
{
    const Column *axis = &plot->chart->columns.items[0];
    g_autofree char *rule = g_strnfill(WIDTH, '-');
    g_autoptr(GString) labels = g_string_new(NULL);
    for (size_t r = 0; r < table_rows(plot->chart); r++) {
        g_autofree char *label = cell_as_text(table_cell(plot->chart, r, 0), axis->type);
        int gap = LABEL_WIDTH + 2 + place_of(plot, r) - (int)(strlen(label) / 2 + labels->len);
        if (gap >= 2) {
            g_string_append_printf(labels, "%*s%s", gap, "", label);
            rule[place_of(plot, r)] = '+';
        }
    }
    g_string_append_printf(out, "%*s +%s\n%s\n", LABEL_WIDTH, "", rule, labels->str);
}

void render_chart(const Block *chart, GString *out)
{
    Plot plot = {.chart = chart};
    find_axes(&plot);
    if (plot.top <= 0)
        plot.top = 1;
    if (plot.x.high <= plot.x.low)
        plot.x.high = plot.x.low + 1;
    for (int line = 0; line < HEIGHT; line++)
        memset(plot.canvas[line], ' ', WIDTH);
    for (size_t c = chart->columns.count; --c;) /* the first on top */
        draw_series(&plot, c);

    g_string_append_printf(out, "%s%s\n", chart->text, plot.by_ratio ? " (log scale)" : "");
    append_canvas(&plot, out);
    append_x_axis(&plot, out);
    for (size_t c = 1; chart->columns.count > 2 && c < chart->columns.count; c++) {
        g_autofree char *name = text_printable(chart->columns.items[c].title);
        g_autofree char *brief = text_shorten(name, WIDTH);
        g_string_append_printf(out, "%*s %s\n", LABEL_WIDTH + 3, (char[]){MARKS[c - 1], 0}, brief);
    }
}
