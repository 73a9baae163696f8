#include "render/diagnosis.h"
#include "base/clock.h"
#include "render/json.h"

static const char *const grade_names[] = { "ok", "warning", "failed" };

void json_put_diagnosis(json_t *answer, const struct diagnosis *diagnosis)
{
    json_t *findings = json_put_array(answer, "findings");
    for (size_t i = 0; i < diagnosis->count; i++) {
        const struct diagnosis_note *note = &diagnosis->notes[i];
        json_t *finding = json_object();
        json_put(finding, "subject", json_text(note->subject));
        json_put(finding, "verdict", json_text(grade_names[note->grade]));
        json_put(finding, "detail", json_text(note->detail));
        json_put(finding, "advice", json_text(note->advice));
        json_push(findings, finding);
    }
    if (diagnosis->has_budget) {
        json_put(answer, "sweep_node_seconds",
                 json_measured((double)diagnosis->sweep_node_us / (double)SECOND_US));
        json_put(answer, "budget_interval_s", json_id(diagnosis->budget_interval_us / SECOND_US));
    }
    json_put(answer, "ok", json_boolean(!diagnosis->failures));
}

void diagnosis_print(const struct diagnosis *diagnosis, struct terminal *terminal)
{
    static const enum tone tones[] = { TONE_GOOD, TONE_WARNING, TONE_BAD };
    struct table *table = table_create(terminal, "VERDICT|PART|FINDING");
    for (size_t i = 0; i < diagnosis->count; i++) {
        const struct diagnosis_note *note = &diagnosis->notes[i];
        table_cell(table, tones[note->grade], "%s", grade_names[note->grade]);
        table_text(table, note->subject);
        table_text(table, note->detail);
        if (!is_empty(note->advice)) {
            table_text(table, "");
            table_text(table, "");
            table_cell(table, TONE_STRONG, "%s", note->advice);
        }
    }
    table_print(table);
    terminal_print(terminal, TONE_PLAIN, "\n%s\n",
                   diagnosis->failures ? "Mend what failed, and run doctor again."
                                       : "The set-up works.");
}
