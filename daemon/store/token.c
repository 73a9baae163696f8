#include "store/token.h"
#include "base/file.h"
#include "base/random.h"
#include <string.h>

enum { TOKEN_DIGITS = 48, TOKEN_FILE_MAX_BYTES = 4096 };

static const char *const file_names[] = {
    [TOKEN_FULL] = "token", [TOKEN_READ_ONLY] = "token-read-only"
};

const char *token_read(const char *state_dir, enum token_kind kind, struct arena *arena,
                       struct pl_error *err)
{
    const char *path = path_resolve(state_dir, file_names[kind], arena);
    struct text content = { 0 };
    int result = file_read(path, TOKEN_FILE_MAX_BYTES, &content, err);
    const char *token = trim(text_finish(&content, arena));
    if (result < 0)
        return NULL;
    if (is_empty(token)) {
        pl_error_set(err, PL_NOT_FOUND, "%s is empty", path);
        return NULL;
    }
    return token;
}

const char *token_provide(const char *state_dir, enum token_kind kind, bool replace,
                          struct arena *arena, struct pl_error *err)
{
    if (!replace) {
        const char *token = token_read(state_dir, kind, arena, err);
        if (token || err->kind != PL_NOT_FOUND)
            return token;
    }
    char digits[TOKEN_DIGITS + 1];
    if (random_token(digits, sizeof digits, err) < 0)
        return NULL;
    const char *line = arena_printf(arena, "%s\n", digits);
    if (file_write(path_resolve(state_dir, file_names[kind], arena), line, strlen(line), 0600,
                   err) < 0)
        return NULL;
    return arena_strdup(arena, digits);
}

bool token_matches(const char *token, const char *offered)
{
    size_t length = strlen(token), offered_length = strlen(offered);
    volatile unsigned char difference = length != offered_length;
    for (size_t i = 0; i < offered_length; i++)
        difference |= (unsigned char)(token[i % length] ^ offered[i]);
    return difference == 0;
}
