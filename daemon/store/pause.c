#include "store/pause.h"
#include "base/clock.h"
#include "render/json.h"
#include "store/planning.h"

int store_pause(struct store *store, struct arena *arena, struct pause *pause, struct pl_error *err)
{
    const char *text;
    *pause = (struct pause){ 0 };
    if (store_note_get(store, NOTE_PAUSE, arena, &text, err) < 0)
        return -1;
    if (!text)
        return 0;
    json_t *note = json_loads(text, 0, NULL);
    pause->who = json_copy_text(note, "who", arena);
    pause->reason = json_copy_text(note, "reason", arena);
    int result = time_parse_iso(json_get_text(note, "time"), &pause->since_us, err);
    json_decref(note);
    return result;
}

int store_pause_set(struct store *store, const struct pause *pause, struct arena *arena,
                    struct pl_error *err)
{
    if (!pause)
        return store_note_set(store, NOTE_PAUSE, NULL, err);
    json_t *note = json_pack("{so so so}", "who", json_text(pause->who), "time",
                             json_time(pause->since_us), "reason", json_text(pause->reason));
    return store_note_set(store, NOTE_PAUSE, json_flatten(note, arena), err);
}
