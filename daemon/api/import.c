/* import: the results that a site already has, and taking them out again. */
#include "render/import.h"
#include "action/upkeep.h"
#include "api/action.h"
#include "base/clock.h"
#include "ingest/name_pattern.h"
#include "render/json.h"
#include "store/imports.h"

static int read_options(const struct call *call, struct import_options *options,
                        struct pl_error *err)
{
    int64_t ranks = arg_number(call, "ranks", 0);
    if (ranks < 0 || ranks > INT32_MAX)
        return pl_refuse(err, "--ranks is a count of MPI ranks");
    *options = (struct import_options){
        .paths = arg_list(call, "files"),
        .now_us = call->now_us,
        .who = call->who,
        .skip_bad = arg_flag(call, "skip_bad"),
        .new_units = arg_flag(call, "new_units"),
        .dry_run = arg_flag(call, "dry_run"),
        .time_us = arg_number(call, "time", 0),
        .time_is_age = time_is_age(json_get_text(call->typed_args, "time")),
        .nodes = arg_list(call, "nodes"),
        .check = arg_text(call, "check"),
        .stack = arg_text(call, "stack"),
        .variant = arg_text(call, "variant"),
        .ranks = (int)ranks,
        .name_pattern = arg_text(call, "name_pattern"),
    };
    if (options->name_pattern && name_pattern_check(options->name_pattern, err) < 0)
        return pl_context(err, "--name-pattern");
    return csv_style_parse(arg_text(call, "dates"), arg_text(call, "decimal"), &options->style,
                           err);
}

static int add(const struct call *call, json_t *answer, struct pl_error *err)
{
    struct actor actor = call_actor(call);
    struct import_options options;
    struct import_account account;
    if (read_options(call, &options, err) < 0 ||
        upkeep_import(&actor, &options, !arg_flag(call, "no_judge"), &account, err) < 0)
        return -1;
    if (call->terminal)
        import_account_print(&account, call->config->retention_us, call->terminal);
    else
        json_put_import_account(answer, &account, call->config->retention_us, call->arena);
    return 0;
}

static int list(const struct call *call, json_t *answer, struct pl_error *err)
{
    struct import_record *records;
    size_t count;
    if (store_imports(call->store, call->arena, &records, &count, err) < 0)
        return -1;
    if (call->terminal)
        imports_print(records, count, call->terminal);
    else
        json_put_imports(answer, records, count);
    return 0;
}

static int undo(const struct call *call, json_t *answer, struct pl_error *err)
{
    struct import_record undone;
    bool dry_run = arg_flag(call, "dry_run");
    if (import_undo(call->store, call->config, arg_number(call, "undo", 0), dry_run, call->arena,
                    &undone, err) < 0)
        return -1;
    if (call->terminal)
        import_undone_print(&undone, dry_run, call->terminal);
    else
        json_put_import_undone(answer, &undone, dry_run);
    return 0;
}

static int run(struct call *call, json_t *answer, struct pl_error *err)
{
    bool has_files = arg_list(call, "files").count > 0;
    if (has_files + arg_given(call, "undo") + arg_flag(call, "list") != 1)
        return pl_refuse(err, "import takes files, folders or - for standard input; or else "
                              "--undo ID or --list");
    if (has_files)
        return add(call, answer, err);
    return arg_flag(call, "list") ? list(call, answer, err) : undo(call, answer, err);
}

static const struct param params[] = {
    { "files", PARAM_TEXT, PARAM_POSITIONAL | PARAM_REPEATED | PARAM_LOCAL, "FILE",
      "files, folders, or - for standard input" },
    { "time", PARAM_TIME, 0, "TIME",
      "for output without a date (default: from the log, its path, or its last change)" },
    { "nodes", PARAM_NODES, 0, "LIST", "for results that name no nodes" },
    { "check", PARAM_TEXT, 0, "NAME", "for output that names no benchmark" },
    { "stack", PARAM_TEXT, 0, "NAME", "for results that name no stack" },
    { "variant", PARAM_TEXT, 0, "NAME", "for results that name no variant" },
    { "ranks", PARAM_INTEGER, 0, "N", "for results that give no number of ranks" },
    { "name_pattern", PARAM_TEXT, 0, "PATTERN",
      "nodes and times from paths: '{date}/{node}_to_{peer}_*.log'" },
    { "dates", PARAM_TEXT, 0, "ORDER", "day-first or month-first, for dates such as 03/04/2026" },
    { "decimal", PARAM_TEXT, 0, "MARK", "point or comma, for numbers such as 1,234" },
    { "skip_bad", PARAM_FLAG, 0, NULL, "leave out wrong rows, and import the rest" },
    { "new_units", PARAM_FLAG, 0, NULL,
      "accept a unit that a metric has not had, as a new series" },
    { "no_judge", PARAM_FLAG, 0, NULL, "leave the judging to the daemon or to a later import" },
    { "dry_run", PARAM_FLAG, 0, NULL, "say what would happen, and store nothing" },
    { "undo", PARAM_INTEGER, 0, "ID", "remove what an import added" },
    { "list", PARAM_FLAG, 0, NULL, "list the imports so far" },
    { 0 },
};

const struct command command_import = {
    .name = "import",
    .summary = "Read in results that you already have",
    .details =
        "Recognises CSV of samples (time,check,metric,value,unit,...) or of facts "
        "(time,node,fact,value), and the output of OSU, Intel MPI Benchmarks, nccl-tests, "
        "perftest, fabtests, fi_pingpong, STREAM, mpiGraph, GPCNeT, SuperBench, iperf3 --json and "
        "ReFrame, also amid a job's log or under gzip. The output of ibnetdiscover, ibqueryerrors "
        "and dump_fts is the fabric at that time. A pattern may have {node}, {peer}, {nodes}, "
        "{date}, {time}, {check}, {stack}, {variant}, {ranks}, * and ?. A wrong row stops the "
        "import before anything is stored. What is stored already is not "
        "added again. Imported samples are judged in time order, and never send an alert.",
    .params = params,
    .flags = COMMAND_WRITES,
    .answer = run,
};
