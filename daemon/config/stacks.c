/* stacks.c - the section `stacks`, and the families of MPI in builtin_mpi.yaml. */
#include "base/file.h"
#include "config/fields.h"
#include <limits.h>
#include <unistd.h>

static int read_feature(struct reader *reader, struct value *value, void *target)
{
    return read_env(reader, value, &((struct feature *)target)->env);
}

static int read_features(struct reader *reader, struct value *value, void *target)
{
    struct mpi_recipe *recipe = target;
    return read_named(reader, value, read_feature, sizeof *recipe->features, &recipe->features,
                      &recipe->feature_count);
}

static const struct field family_fields[] = {
    FIELD(struct mpi_recipe, "launch", launch, read_text),
    FIELD(struct mpi_recipe, "launch_under", launch_under, read_env),
    FIELD(struct mpi_recipe, "env", env, read_env),
    WHOLE("features", read_features),
    { 0 },
};

static int read_family(struct reader *reader, struct value *value, void *target)
{
    return read_fields(reader, value, family_fields, target);
}

int read_families(struct reader *reader, struct value *value, void *target)
{
    struct config *config = target;
    return read_named(reader, value, read_family, sizeof *config->families, &config->families,
                      &config->family_count);
}

/* Shell lines, as one text or as a list. */
static int read_setup(struct reader *reader, struct value *value, void *target)
{
    if (value->type != VALUE_LIST)
        return read_text(reader, value, target);
    struct strings lines;
    if (read_words(reader, value, &lines) < 0)
        return -1;
    *(const char **)target = strings_join(&lines, "\n", reader->arena);
    return 0;
}

static int read_family_name(struct reader *reader, struct value *value, void *target)
{
    struct strings names = { 0 };
    for (size_t i = 0; i < reader->config->family_count; i++)
        strings_add(&names, reader->arena, reader->config->families[i].name);
    int index;
    if (read_choice(reader, value, names.items, names.count, &index) < 0)
        return -1;
    *(const char **)target = reader->config->families[index].name;
    return 0;
}

static const struct field stack_fields[] = {
    FIELD(struct stack, "setup", setup, read_setup),
    FIELD(struct stack, "probe", probe, read_path),
    FIELD(struct stack, "family", family, read_family_name),
    FIELD(struct stack, "launch", own.launch, read_text),
    FIELD(struct stack, "env", own.env, read_env),
    FIELD(struct stack, "features", own, read_features),
    { 0 },
};

static const char *probe_beside_us(struct arena *arena)
{
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return "plumbline-probe";
    return path_resolve(path_folder(self, arena), "plumbline-probe", arena);
}

static int read_stack(struct reader *reader, struct value *value, void *target)
{
    struct stack *stack = target;
    stack->own.name = stack->name;
    if (read_fields(reader, value, stack_fields, stack) < 0)
        return -1;
    if (!stack->probe)
        stack->probe =
            value_set(value, "probe", probe_beside_us(reader->arena), reader->arena)->text;
    return 0;
}

int read_stacks(struct reader *reader, struct value *value, void *target)
{
    struct config *config = target;
    if (value->type == VALUE_MAP && value->count == 0)
        value_set(value, DEFAULT_NAME, NULL, reader->arena)->type = VALUE_MAP;
    return read_named(reader, value, read_stack, sizeof *config->stacks, &config->stacks,
                      &config->stack_count);
}
