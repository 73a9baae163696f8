#include "render/prometheus.h"
#include <math.h>
#include <string.h>

void exposition_family(struct exposition *page, const char *name, const char *help)
{
    page->family = name;
    page->help = help;
    page->has_heading = false;
}

/* Only these three are escaped: JSON's \t would be a parse error. */
static void add_label_value(struct text *text, const char *value)
{
    while (*value) {
        size_t plain = strcspn(value, "\\\"\n");
        text_append(text, value, plain);
        value += plain;
        if (*value) {
            text_printf(text, "\\%c", *value == '\n' ? 'n' : *value);
            value++;
        }
    }
}

static void add_label(struct text *text, const char *name, const char *value, bool *has_labels)
{
    if (is_empty(value))
        return;
    text_printf(text, "%c%s=\"", *has_labels ? ',' : '{', name);
    add_label_value(text, value);
    text_add(text, "\"");
    *has_labels = true;
}

void exposition_line(struct exposition *page, const char *const *labels, double value)
{
    struct text *text = page->text;
    if (isnan(value))
        return;
    if (!page->has_heading)
        text_printf(text, "# HELP plumbline_%s %s\n# TYPE plumbline_%s gauge\n", page->family,
                    page->help, page->family);
    page->has_heading = true;

    text_printf(text, "plumbline_%s", page->family);
    bool has_labels = false;
    for (; labels && labels[0]; labels += 2)
        add_label(text, labels[0], labels[1], &has_labels);
    add_label(text, "cluster", page->cluster, &has_labels);
    text_printf(text, "%s %.10g\n", has_labels ? "}" : "", value);
}

void exposition_gauge(struct exposition *page, const char *name, const char *help, double value)
{
    exposition_family(page, name, help);
    exposition_line(page, NULL, value);
}
