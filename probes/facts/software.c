/* software.c - facts about the libraries and settings that a rank runs with. */
#include <dlfcn.h>
#include <fnmatch.h>
#include <link.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "facts/facts.h"
#include "world/library.h"

static const char *const tuning_variables[] = {
    "FI_*",
    "HFI_UNIT",
    "I_MPI_ADJUST_*",
    "I_MPI_ASYNC_*",
    "I_MPI_FABRICS*",
    "I_MPI_OFI_*",
    "I_MPI_SHM*",
    "I_MPI_TUNING*",
    "MPICH_*",
    "MPIR_CVAR_*",
    "MV2_*",
    "MVP_*",
    "OMPI_MCA_btl*",
    "OMPI_MCA_coll*",
    "OMPI_MCA_mtl*",
    "OMPI_MCA_osc*",
    "OMPI_MCA_pml*",
    "OMPI_MCA_smsc*",
    "OMPI_MCA_mpi_leave_pinned*",
    "PSM2_*",
    "PSM3_*",
    "UCX_*",
};

/* Secrets, and what launchers set anew for each job or rank. */
static const char *const private_variables[] = {
    "*KEY*",      "*TOKEN*",      "*SECRET*", "*PASS*",    "*UUID*", "*_ID",    "*JOBID*", "*RANK*",
    "*HOSTNAME*", "*COMM_WORLD*", "*_VNI*",   "*_NODES_*", "*DIR",   "*LICEN*", "*AUTH*",
};

/* Files that say which way an MPI's messages go. Open MPI unloads the components that it rejects.
 */
static const char *const component_files[] = { "mca_pml_*", "mca_mtl_*", "mca_btl_*",
                                               "lib*-fi.so*" };

static bool matches_any(const char *const *patterns, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], text, 0) == 0)
            return true;
    return false;
}

void facts_of_environment(struct buffer *facts)
{
    for (char **entry = environ; *entry; entry++) {
        char name[128];
        size_t length = strcspn(*entry, "=");
        snprintf(name, sizeof name, "%.*s", (int)length, *entry);
        if ((*entry)[length] && matches_any(tuning_variables, COUNT_OF(tuning_variables), name) &&
            !matches_any(private_variables, COUNT_OF(private_variables), name))
            facts_add(facts, "env", name, *entry + length + 1);
    }
}

/* The linker's hash of a library's code: it shows a rebuild that the version does not. */
static struct value build_id(const struct dl_phdr_info *object)
{
    struct value id = { "" };
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers */
        const unsigned char *at = (const unsigned char *)(object->dlpi_addr + segment->p_vaddr);
        const unsigned char *end = at + segment->p_memsz;
        while (segment->p_type == PT_NOTE && at + sizeof(ElfW(Nhdr)) <= end) {
            const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)at;
            const unsigned char *content = at + sizeof *note + ((note->n_namesz + 3) & ~3U);
            at = content + ((note->n_descsz + 3) & ~3U);
            for (size_t byte = 0;
                 note->n_type == NT_GNU_BUILD_ID && at <= end && byte < note->n_descsz && byte < 8;
                 byte++)
                snprintf(id.text + 2 * byte, 3, "%02x", content[byte]);
        }
    }
    return id;
}

static void add_library(struct buffer *facts, const char *subject,
                        const struct dl_phdr_info *object)
{
    char *path = realpath(object->dlpi_name, NULL);
    facts_add(facts, subject, "library", path ? path : object->dlpi_name);
    facts_add(facts, subject, "build", build_id(object).text);
    free(path);
}

static int add_mpi_library(struct dl_phdr_info *object, size_t size, void *facts)
{
    (void)size;
    static const char *const names[] = { "libmpi.so*", "libmpich.so*", "libmpi_cray*",
                                         "libmpi_gnu*", "libmpi_intel*" };
    bool found = matches_any(names, COUNT_OF(names), path_leaf(object->dlpi_name));
    if (found)
        add_library(facts, "mpi", object);
    return found;
}

void facts_of_stack(struct buffer *facts)
{
    struct library library = library_identify();
    facts_add(facts, "mpi", "family", library.family);
    facts_add(facts, "mpi", "version", library.version);
    dl_iterate_phdr(add_mpi_library, facts);
}

static void add_libfabric(struct buffer *facts, const struct dl_phdr_info *object)
{
    add_library(facts, "ofi", object);
    void *handle = dlopen(object->dlpi_name, RTLD_LAZY | RTLD_NOLOAD);
    void *symbol = handle ? dlsym(handle, "fi_version") : NULL;
    if (symbol) {
        uint32_t (*version)(void);
        memcpy(&version, &symbol, sizeof version);
        char text[32];
        snprintf(text, sizeof text, "%u.%u", version() >> 16, version() & 0xffff);
        facts_add(facts, "ofi", "version", text);
    }
    if (handle)
        dlclose(handle);
}

struct loaded {
    struct buffer *facts, components;
};

static int note_object(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct loaded *loaded = argument;
    const char *file = path_leaf(object->dlpi_name);
    if (fnmatch("libfabric.so*", file, 0) == 0)
        add_libfabric(loaded->facts, object);
    else if (fnmatch("libucp.so*", file, 0) == 0)
        add_library(loaded->facts, "ucx", object);
    else if (matches_any(component_files, COUNT_OF(component_files), file))
        buffer_printf(&loaded->components, "%s%.*s", loaded->components.data ? " " : "",
                      (int)strcspn(file, "."), file);
    return 0;
}

/* In a cpuset, as under PBS or in a container, that is fewer than are online. Asking for all of
 * them is the one way to learn it under every version of cgroups. */
static int cpus_allowed(const cpu_set_t *own)
{
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    if (sched_setaffinity(0, sizeof all, &all) < 0)
        return (int)sysconf(_SC_NPROCESSORS_ONLN);
    sched_getaffinity(0, sizeof all, &all);
    sched_setaffinity(0, sizeof *own, own);
    return CPU_COUNT(&all);
}

void facts_of_rank(struct buffer *facts)
{
    struct loaded loaded = { .facts = facts };
    dl_iterate_phdr(note_object, &loaded);
    facts_add(facts, "mpi", "components", loaded.components.data);
    free(loaded.components.data);

    /* How many CPUs, not which: those differ from job to job. */
    cpu_set_t cpus;
    char text[32];
    if (sched_getaffinity(0, sizeof cpus, &cpus) == 0) {
        int count = CPU_COUNT(&cpus);
        snprintf(text, sizeof text, "%d CPU%s", count, count == 1 ? "" : "s");
        facts_add(facts, "rank", "affinity", count >= cpus_allowed(&cpus) ? "unbound" : text);
    }
}
