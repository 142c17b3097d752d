#include "base/text.h"

#include <string.h>

bool text_in(const char *text, const char *words)
{
    size_t length = text ? strlen(text) : 0;
    for (const char *word = words; length && *word;) {
        size_t word_length = strcspn(word, " ");
        if (word_length == length && memcmp(word, text, length) == 0)
            return true;
        word += word_length + (word[word_length] == ' ');
    }
    return false;
}

static bool is_control(gunichar c)
{
    GUnicodeType type = g_unichar_type(c);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

char *text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *out = g_string_new(NULL);
    for (const char *p = valid; *p; p = g_utf8_next_char(p)) {
        gunichar c = g_utf8_get_char(p);
        if (is_control(c))
            g_string_append_printf(out, c < 0x100 ? "\\x%02x" : "\\u%04x", c);
        else
            g_string_append_unichar(out, c);
    }
    return g_string_free(out, FALSE);
}

static size_t char_width(const char *p)
{
    gunichar c = g_utf8_get_char(p);
    return g_unichar_iszerowidth(c) ? 0 : 1 + (size_t)g_unichar_iswide(c);
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (const char *p = text; *p; p = g_utf8_next_char(p))
        width += char_width(p);
    return width;
}

char *text_shorten(const char *text, size_t width)
{
    if (text_width(text) <= width)
        return g_strdup(text);

    /* Names differ mostly at their ends, so the tail gets the larger part. */
    size_t left = width - 2, tail_width = left * 3 / 5;
    const char *head = text, *tail = text + strlen(text);
    for (; left - char_width(head) >= tail_width; head = g_utf8_next_char(head))
        left -= char_width(head);
    for (; char_width(g_utf8_prev_char(tail)) <= left; tail = g_utf8_prev_char(tail))
        left -= char_width(g_utf8_prev_char(tail));
    return g_strdup_printf("%.*s..%s", (int)(head - text), text, tail);
}

char *text_fold(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    if (g_str_is_ascii(valid))
        return g_ascii_strdown(valid, -1);
    g_autofree char *normal = g_utf8_normalize(valid, -1, G_NORMALIZE_ALL_COMPOSE);
    return g_utf8_casefold(normal, -1);
}

char *text_squash(const char *text)
{
    g_autofree char *folded = text_fold(text);
    GString *out = g_string_new(NULL);
    for (const char *p = folded; *p; p = g_utf8_next_char(p))
        if (g_unichar_isalnum(g_utf8_get_char(p)))
            g_string_append_unichar(out, g_utf8_get_char(p));
    return g_string_free(out, FALSE);
}

char *text_shell_word(const char *text)
{
    const char *plain = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/._-=,:";
    return *text && !text[strspn(text, plain)] ? g_strdup(text) : g_shell_quote(text);
}

void text_join(GString *list, const char *separator, const char *format, ...)
{
    g_autofree char *item = FORMAT_ARGUMENTS(format);
    if (list->len)
        g_string_append(list, separator);
    g_string_append(list, item);
}

size_t text_distance(const char *a, const char *b)
{
    size_t rows = strlen(a) + 1, width = strlen(b) + 1;
    g_autofree size_t *table = g_new0(size_t, rows * width);
    size_t *at = table;
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < width; j++, at++) {
            *at = MAX(i, j);
            if (i && j)
                *at =
                    MIN(*(at - width - 1) + (a[i - 1] != b[j - 1]), 1 + MIN(at[-1], *(at - width)));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                *at = MIN(*at, *(at - 2 * width - 2) + 1);
        }
    }
    return at[-1];
}
