/* fabric.c - the section `fabric`. */
#include "base/clock.h"
#include "config/fields.h"

static int read_source(struct reader *reader, struct value *value, void *target)
{
    static const struct field fields[] = {
        FIELD(struct dump_source, "file", file, read_path),
        { 0 },
    };
    struct dump_source *source = target;
    if (value->type != VALUE_MAP)
        return read_text(reader, value, &source->command);
    if (read_fields(reader, value, fields, source) < 0)
        return -1;
    return source->file ? 0 : value_refuse(reader->err, value, "give a command, or {file: PATH}");
}

int read_fabric(struct reader *reader, struct value *value, void *target)
{
    static const struct field fields[] = {
        FIELD(struct fabric_config, "discover", sources[DUMP_CABLES], read_source),
        FIELD(struct fabric_config, "errors", sources[DUMP_ERRORS], read_source),
        FIELD(struct fabric_config, "routes", sources[DUMP_ROUTES], read_source),
        FIELD(struct fabric_config, "names", names, read_path),
        FIELD(struct fabric_config, "every", every_us, read_duration),
        FIELD(struct fabric_config, "timeout", timeout_us, read_duration),
        { 0 },
    };
    return read_fields(reader, value, fields, &((struct config *)target)->fabric);
}
