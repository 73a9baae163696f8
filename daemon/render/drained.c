#include "render/drained.h"

void incident_word_drain(struct incident *incident, const char *command, struct arena *arena)
{
    struct strings next = { 0 };
    strings_add(&next, arena, command);
    for (size_t i = 0; i < incident->next.count; i++)
        if (!starts_with(incident->next.items[i], "plumbline verify "))
            strings_add(&next, arena, incident->next.items[i]);
    incident->next = next;
    incident->summary =
        arena_printf(arena, "%s plumbline has drained %s; verify it after the repair.",
                     incident->summary, incident->drained);
}

const char *drain_command(const char *node, const char *undrain, struct arena *arena)
{
    struct text quoted = { 0 };
    text_add_shell_word(&quoted, node);
    const char *word = text_finish(&quoted, arena);
    return undrain ? arena_printf(arena, "%s %s && plumbline verify %s", undrain, word, word)
                   : arena_printf(arena, "plumbline verify %s --resume", word);
}
