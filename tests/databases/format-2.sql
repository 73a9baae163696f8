-- A database of format 2, written by tests/databases/make. The history is invented.
PRAGMA application_id = 1886154082;
PRAGMA user_version = 2;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE notes (
    key   TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO notes VALUES('cycle.seen','1798761782729872');
INSERT INTO notes VALUES('nodes.revision','3');
CREATE TABLE nodes (
    id       INTEGER PRIMARY KEY,
    name     TEXT NOT NULL UNIQUE,
    hardware TEXT NOT NULL DEFAULT '', -- from facts; names its group where none is configured
    switch   TEXT NOT NULL DEFAULT '',
    state    TEXT NOT NULL DEFAULT 'unlisted',
    reason   TEXT NOT NULL DEFAULT '',
    retired  INTEGER NOT NULL DEFAULT 0
, leaf TEXT NOT NULL DEFAULT '', island TEXT NOT NULL DEFAULT '', host TEXT NOT NULL DEFAULT '', cpus INTEGER NOT NULL DEFAULT 0, memory_bytes INTEGER NOT NULL DEFAULT 0);
INSERT INTO nodes VALUES(1,'cn3','','','unlisted','',0,'leaf1','','',0,0);
INSERT INTO nodes VALUES(2,'cn8','','','unlisted','',1,'leaf1','','',0,0);
INSERT INTO nodes VALUES(3,'cn4','','','unlisted','',0,'leaf1','','',0,0);
INSERT INTO nodes VALUES(4,'cn2','','','unlisted','',0,'leaf1','','',0,0);
INSERT INTO nodes VALUES(5,'cn5','','','unlisted','',0,'leaf1','','',0,0);
INSERT INTO nodes VALUES(6,'cn1','','','unlisted','',0,'leaf1','','',0,0);
INSERT INTO nodes VALUES(7,'cn6','','','unlisted','',0,'leaf1','','',0,0);
INSERT INTO nodes VALUES(8,'cn7','','','unlisted','',0,'leaf1','','',0,0);
INSERT INTO nodes VALUES(9,'head','','','idle','',0,'','','',0,0);
CREATE TABLE former_names (
    name     TEXT NOT NULL,
    until_us INTEGER NOT NULL,
    node     INTEGER NOT NULL REFERENCES nodes,
    PRIMARY KEY (name, until_us)
) WITHOUT ROWID;
CREATE TABLE node_sets (
    id      INTEGER PRIMARY KEY,
    members TEXT NOT NULL UNIQUE -- the nodes' ids in order, by which a set is found again
);
CREATE TABLE node_set_members (
    node_set INTEGER NOT NULL REFERENCES node_sets,
    node     INTEGER NOT NULL REFERENCES nodes,
    PRIMARY KEY (node_set, node)
) WITHOUT ROWID;
CREATE TABLE jobs (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    token          TEXT NOT NULL,
    purpose        TEXT NOT NULL,
    node_group     TEXT NOT NULL,
    node_count     INTEGER NOT NULL,
    wanted_nodes   TEXT NOT NULL,
    excluded_nodes TEXT NOT NULL,
    pairing        TEXT NOT NULL,
    seed           INTEGER NOT NULL,
    reservation    TEXT NOT NULL,
    patience       INTEGER NOT NULL,
    expected       INTEGER NOT NULL,
    request        INTEGER,
    state          TEXT NOT NULL,
    scheduler_id   TEXT NOT NULL DEFAULT '',
    reason         TEXT NOT NULL DEFAULT '',
    cancelling     TEXT,                      -- why it is to be cancelled
    attempts       INTEGER NOT NULL DEFAULT 0,
    folder         TEXT NOT NULL DEFAULT '',
    time_limit     INTEGER NOT NULL DEFAULT 0,
    nodes          TEXT NOT NULL DEFAULT '',
    planned        INTEGER NOT NULL,
    submitted      INTEGER,
    started        INTEGER,
    ended          INTEGER,
    overdue        INTEGER,
    finished       INTEGER,                   -- when its state became final; NULL until then
    cost           INTEGER NOT NULL DEFAULT 0, -- node-microseconds
    spool_bytes    INTEGER                    -- NULL once its folder and its output are pruned
, island TEXT NOT NULL DEFAULT '', pairs TEXT NOT NULL DEFAULT '');
INSERT INTO jobs VALUES(1,'196eda813855','run','default',1,'head','','rotate',790880087,'',0,30000000,1,'done','196eda813855','',NULL,1,'/tmp/plumbline-fixture/state/spool/1-196eda813855',338000000,'head',1798761782733731,1798761782734976,1798761782761455,1798761782833099,1798762240780917,1798761782836437,71644,28672,'','');
CREATE TABLE job_tasks (
    job        INTEGER NOT NULL REFERENCES jobs,
    position   INTEGER NOT NULL,
    check_name TEXT NOT NULL,
    stack      TEXT NOT NULL,
    PRIMARY KEY (job, position)
) WITHOUT ROWID;
INSERT INTO job_tasks VALUES(1,0,'own','openmpi');
CREATE TABLE job_texts (
    job    INTEGER PRIMARY KEY REFERENCES jobs,
    script TEXT NOT NULL,
    log    TEXT NOT NULL DEFAULT ''
);
INSERT INTO job_texts VALUES(1,replace('#!/bin/bash\012# A plumbline job (run) on 1 node, for at most 5.6 min.\012\012job_token=196eda813855\012job_folder=/tmp/plumbline-fixture/state/spool/1-196eda813855\012job_home=/tmp/plumbline-fixture\012job_system_mpi=/usr/lib64/openmpi/bin\012job_is_lone=yes\012job_is_local=yes\012job_launches_by_host=''''\012print_nodes() { printf ''%s\n'' head; }\012print_hosts() { :; }\012\012measure() {\012    with_stack openmpi /apps/plumbline-probe '''' '''' launches_1\012}\012\012launches_1() {\012    (\012        launch_number=1 launch_check=own launch_variant='''' launch_ranks=2 launch_limit=300\012        on 1 1 site_command ''echo took 3''\012    )\012}\012\012# How each MPI is launched, and how it spells each feature.\012recipe() {\012    case $1 in\012    ''openmpi4: launch'') stack_launcher=''TMPDIR="$PLUMBLINE_SCRATCH" SLURM_EXPORT_ENV="ALL,TMPDIR=${TMPDIR:-/tmp}" "$(type -P mpirun || echo mpirun)" -n $PLUMBLINE_RANKS --host $PLUMBLINE_SLOTS --map-by ppr:$PLUMBLINE_RANKS_PER_NODE:node --oversubscribe --bind-to ${OMPI_MCA_hwloc_base_binding_policy:-core:overload-allowed,if-supported} $PLUMBLINE_EXPORTS'' ;;\012    ''openmpi4: env'') $2 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 ;;\012    ''openmpi4: crowded'') $2 OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 ;;\012    ''openmpi4: lone-host'') $2 OMPI_MCA_btl_tcp_if_include=lo ;;\012    ''openmpi4: no-ssh'') $2 OMPI_MCA_plm=isolated ;;\012    ''openmpi5: launch'') stack_launcher=''"$(type -P mpirun || echo mpirun)" -n $PLUMBLINE_RANKS --host $PLUMBLINE_SLOTS --map-by ppr:$PLUMBLINE_RANKS_PER_NODE:node:oversubscribe --bind-to ${PRTE_MCA_hwloc_default_binding_policy:-${OMPI_MCA_hwloc_base_binding_policy:-core:overload-allowed:if-supported}} $PLUMBLINE_EXPORTS'' ;;\012    ''openmpi5: env'') $2 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 ;;\012    ''openmpi5: crowded'') $2 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe PRTE_MCA_hwloc_default_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 ;;\012    ''openmpi5: lone-host'') $2 OMPI_MCA_btl_tcp_if_include=lo ;;\012    ''mpich: launch'') stack_launcher=''mpiexec -n $PLUMBLINE_RANKS -hosts $PLUMBLINE_HOSTS -ppn $PLUMBLINE_RANKS_PER_NODE -bind-to ${HYDRA_BINDING:-core}'' ;;\012    ''mpich: crowded'') $2 HYDRA_BINDING=none ;;\012    ''mvapich2: launch'') stack_launcher=''mpiexec -n $PLUMBLINE_RANKS -hosts $PLUMBLINE_HOSTS -ppn $PLUMBLINE_RANKS_PER_NODE'' ;;\012    ''mvapich2: crowded'') $2 MV2_ENABLE_AFFINITY=0 ;;\012    ''mvapich3: launch'') stack_launcher=''mpiexec -n $PLUMBLINE_RANKS -hosts $PLUMBLINE_HOSTS -ppn $PLUMBLINE_RANKS_PER_NODE'' ;;\012    ''mvapich3: crowded'') $2 MVP_ENABLE_AFFINITY=0 ;;\012    ''mvapich4: launch'') stack_launcher=''mpiexec -n $PLUMBLINE_RANKS -hosts $PLUMBLINE_HOSTS -ppn $PLUMBLINE_RANKS_PER_NODE -bind-to ${HYDRA_BINDING:-core}'' ;;\012    ''mvapich4: crowded'') $2 HYDRA_BINDING=none ;;\012    ''intel: launch'') stack_launcher=''${SLURM_JOB_ID:+I_MPI_HYDRA_BOOTSTRAP=${I_MPI_HYDRA_BOOTSTRAP:-slurm}} mpiexec -n $PLUMBLINE_RANKS -hosts $PLUMBLINE_HOSTS -ppn $PLUMBLINE_RANKS_PER_NODE'' ;;\012    ''intel: crowded'') $2 I_MPI_WAIT_MODE=1 I_MPI_PIN=0 ;;\012    ''cray: launch'') stack_launcher=''mpiexec -n $PLUMBLINE_RANKS --hosts $PLUMBLINE_HOSTS --ppn $PLUMBLINE_RANKS_PER_NODE --cpu-bind ${PALS_CPU_BIND:-core} ${MPICH_SINGLE_HOST_ENABLED:+--single-node-vni}'' ;;\012    ''cray: crowded'') $2 PALS_CPU_BIND=none ;;\012    ''unknown: launch'') stack_launcher=''mpiexec -n $PLUMBLINE_RANKS'' ;;\012    ''unknown: env'') $2 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 ;;\012    *) return 1 ;;\012    esac\012}\012\012# The rest is the same in every job.\012# shellcheck shell=bash disable=SC2154 # the first half of the script sets job_* and launch_*\012\012now() { date +%s%6N; }\012join() { local IFS=$1 && shift && echo "$*"; }\012\012# The journal tells plumbline what ran and how it ended. The scheduler forgets; this file does not.\012record() { join $''\t'' "$@" >>"$job_folder/journal"; }\012\012# Exports each NAME=VALUE that is not set already.\012default() {\012    local setting\012    for setting; do\012        [[ -v ${setting%%=*} ]] || export "${setting?}"\012    done\012}\012\012# Ends whatever was started with this mark, even if it has left its session.\012end_processes() {\012    local signal pids\012    for signal in TERM 0 0 0 0 0 0 0 0 0 KILL KILL; do\012        pids=$(grep -lsz "^PLUMBLINE_RUN=$1\$" /proc/[0-9]*/environ) || [[ $pids ]] || return 0\012        # shellcheck disable=SC2086\012        kill -$signal ${pids//[!0-9$''\n'']/} 2>/dev/null\012        sleep 0.1\012    done\012}\012\012clean_up() {\012    trap '''' TERM INT HUP\012    end_processes "$job_token\..*"\012    rm -rf "$job_scratch"\012}\012\012# Physical cores, less any that an affinity mask or a container''s quota takes away.\012usable_cores() {\012    local quota period\012    {\012        env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc # it obeys these, and PBS sets the first\012        lscpu --parse=CORE,SOCKET | sort -u | grep -vc ''^#''\012        read -r quota period </sys/fs/cgroup/cpu.max && [[ $quota != max ]] &&\012            echo $(((quota + period - 1) / period))\012    } 2>/dev/null | grep ''^[1-9]'' | sort -n | head -n 1\012}\012\012# A service''s soft limit is 1,024 descriptors, and a launcher needs about four for each rank. Far\012# more than this slows down the programs that close them all.\012raise_descriptor_limit() {\012    (($(ulimit -Sn) >= 65536)) || ulimit -Sn 65536 2>/dev/null || ulimit -Sn hard\012}\012\012# Prints each node beside its name in PBS''s node file, which lists hosts in the order asked for.\012hosts_in_node_file() {\012    printf ''%s\n'' "${job_nodes[@]}" | awk -F . ''\012        NR == FNR { if (!seen[$0]++) by_place[++count] = by_name[$1] = $0; next }\012        { print $0, ($1 in by_name) ? by_name[$1] : by_place[FNR] }'' "$PBS_NODEFILE" -\012}\012\012# Batch shells lack this function until the profile has been read. OpenHPC''s leaves it out when\012# it sees that it is in a job, whose shell it expects to have inherited it.\012type module &>/dev/null || module() {\012    local path=$PATH\012    unset -f module\012    # shellcheck source=/dev/null\012    SLURM_NODELIST='''' PBS_NODEFILE='''' . /etc/profile &>/dev/null\012    PATH=$path:$PATH\012    module "$@"\012}\012\012# Applies what the stack, or else its family, has under this name: with `export` or `default`.\012apply() { recipe "stack $stack_name: $1" "$2" || recipe "$stack_family: $1" "$2"; }\012\012# Runs the stack''s own lines in this shell, which dies if one fails or they hang.\012set_up_stack() {\012    local stack_shell=$BASHPID stack_watchdog\012    exec {stack_watchdog}> >(read -rt 120 || (($? < 128)) || {\012        echo "no answer in 120 s" && kill -KILL $stack_shell\012    })\012    cd "$job_home" 2>/dev/null || true\012    trap ''[[ ${BASH_SOURCE[0]} != "$0" ]] || exit 1'' ERR\012    eval "$stack_setup"$''\n:''\012    trap - ERR\012    set +eu +o pipefail\012    echo >&$stack_watchdog\012    exec {stack_watchdog}>&-\012\012    PATH+=:$job_system_mpi\012    recipe "stack $stack_name: env" export\012    [[ $stack_family ]] || stack_family=$(timeout -k 2 30 "$stack_probe" --identify 2>/dev/null)\012    [[ $stack_family ]] || stack_family=unknown\012    recipe "$stack_family: env" default\012    [[ ! $job_is_lone ]] || type ssh &>/dev/null || apply no-ssh default\012    apply launch\012}\012\012# with_stack NAME PROBE FAMILY SETUP LAUNCHES: if the set-up fails, no launch starts.\012with_stack() {\012    local stack_name=$1 stack_probe=$2 stack_family=$3 stack_setup=$4 stack_launches=$5\012    local stack_log=$job_folder/$5.setup stack_launcher obstacle\012    shift 5\012    (\012        set_up_stack >"$stack_log" 2>&1\012        rm -f "$stack_log"\012        [[ $job_is_local ]] || count_remote_cores\012        $stack_launches\012    )\012    if [[ -e $stack_log ]]; then\012        obstacle="the set-up lines of stack $stack_name failed: $(tail -n 3 "$stack_log")"\012        ($stack_launches)\012    fi\012}\012\012# The host that runs this script may be nothing like the nodes.\012count_remote_cores() {\012    local cores\012    cores=$(\012        describe_launch cores 1 "${job_nodes[0]}"\012        launcher timeout --foreground -k 2 20 -- bash -c "$(declare -f usable_cores)\012            echo cores \$(usable_cores)" 2>/dev/null | sed -n ''s/^cores //p''\012    )\012    [[ ! $cores =~ ^[0-9]+$ ]] || job_cores=$cores\012}\012\012# Turns on something that each MPI spells its own way.\012feature() {\012    apply "$1" export || [[ $obstacle ]] ||\012        obstacle="stack $stack_name (family $stack_family) has no setting for the feature $1"\012}\012\012# describe_launch NAME RANKS_PER_NODE NODE...: exports what launch lines and commands may use.\012describe_launch() {\012    local per_node=$2 name hosts=()\012    export PLUMBLINE_RUN=$job_token.$1 PLUMBLINE_SCRATCH=$job_scratch/$1\012    shift 2\012    [[ $per_node != cores ]] || per_node=$(($# * job_cores > 1 ? job_cores : 2))\012    PLUMBLINE_NODES=$(join , "$@")\012    for name; do hosts+=("${job_hosts[$name]:-$name}"); done\012    [[ ! $job_launches_by_host ]] || set -- "${hosts[@]}"\012    [[ ! $job_is_lone ]] || set -- localhost\012    PLUMBLINE_HOSTS=$(join , "$@") PLUMBLINE_SLOTS=$(join , "${@/%/:$per_node}")\012    export PLUMBLINE_NODES PLUMBLINE_HOSTS PLUMBLINE_SLOTS PLUMBLINE_NODE_COUNT=$#\012    export PLUMBLINE_RANKS=$(($# * per_node)) PLUMBLINE_RANKS_PER_NODE=$per_node\012    export PLUMBLINE_CHECK=$launch_check PLUMBLINE_STACK=$stack_name PLUMBLINE_PROBE=$stack_probe\012    export PLUMBLINE_VARIANT=$launch_variant\012    ((per_node <= job_cores)) || apply crowded default\012\012    # Open MPI passes on only the variables that it is told to.\012    local exports=''-x PATH''\012    for name in $(compgen -e); do\012        [[ ${!name} == "${job_environment[$name]-}" && $name != LD_LIBRARY_PATH ]] ||\012            [[ $name =~ ^(OMPI_.*|PATH|PWD|OLDPWD|_)$ ]] || exports+=" -x $name"\012    done\012    export PLUMBLINE_EXPORTS=$exports\012    mkdir -p "$PLUMBLINE_SCRATCH"\012    [[ ! $job_is_lone ]] || export TMPDIR=$PLUMBLINE_SCRATCH\012}\012\012# launcher TIMEOUT... -- PROGRAM...: replaces this shell with the stack''s launch line.\012launcher() {\012    local deadline=()\012    while [[ $1 != -- ]]; do deadline+=("$1") && shift; done\012    shift\012    eval "exec \"\${deadline[@]}\" env $stack_launcher \"\$@\""\012}\012\012# The two kinds of launch. Without --foreground, ranks outlive the kill.\012probe() {\012    local node names=()\012    for node in ${PLUMBLINE_NODES//,/ }; do names+=("$node${job_hosts[$node]:+=${job_hosts[$node]}}"); done\012    [[ ! $job_is_lone ]] || apply lone-host default\012    cd / || exit\012    launcher timeout --foreground -k 5 "$launch_limit" -- "$stack_probe" "$@" \\012        --nodes "$(join , "${names[@]}")" \\012        --expect-ranks "$PLUMBLINE_RANKS" --expect-hosts "$PLUMBLINE_NODE_COUNT"\012}\012\012site_command() {\012    cd "$job_home" 2>/dev/null || cd "$job_folder" || exit\012    exec timeout --foreground -k 5 "$launch_limit" bash -c "$1"\012}\012\012# Keeps the first so many KiB and the last 64.\012bounded() { head -c "$1"K && tail -c 64K; }\012\012# Gives the launch a process group, and leaves nothing of it behind to hold the output open.\012supervised() {\012    local mark=$PLUMBLINE_RUN status\012    set -m\012    "${launch_program[@]}" </dev/null &\012    set +m\012    unset PLUMBLINE_RUN\012    wait $! 2>/dev/null\012    status=$?\012    end_processes "$mark"\012    kill -KILL -- -$! 2>/dev/null\012    return $status\012}\012\012# run NAME NODE...: one launch, with its output in NAME.out and NAME.err.\012run() (\012    local name=$1 files=$job_folder/$1 started status\012    shift\012    describe_launch "$name" "$launch_ranks" "$@"\012    export -n PLUMBLINE_RUN # the mark is for the launch alone\012    if [[ ! $obstacle && ${launch_program[0]} == probe && ! -x $stack_probe ]]; then\012        obstacle="the probe of stack $stack_name, $stack_probe, is not a program on $HOSTNAME"\012    fi\012    started=$(now)\012    if [[ $obstacle ]]; then\012        echo "$obstacle" >"$files.err"\012        status=obstacle\012    else\012        set -o pipefail\012        { PLUMBLINE_RUN=$PLUMBLINE_RUN supervised 2>&1 >&3 3>&- | bounded 256 >"$files.err"; } 3>&1 |\012            bounded $((4096 + 256 * $#)) >"$files.out"\012        status=$?\012    fi\012    record run "$name" "$started" "$(now)" "$launch_limit" $status "$PLUMBLINE_RANKS" \\012        "$PLUMBLINE_NODES" "$launch_check" "$stack_name" "$launch_variant"\012    rm -rf "$PLUMBLINE_SCRATCH"\012    [[ $status =~ ^(0|126|127|obstacle)$ ]] # fails if it started, and then hung or died\012)\012\012# split NAME NODE...: one node can sink a launch of many, so they are launched again in pairs, with\012# other partners in each round. The last stays put while the rest move round a circle.\012split() {\012    local name=$1 launch_limit=$launch_split_limit round seat pair launches\012    shift\012    local nodes=("$@") circle=$(($# - 1 + $# % 2)) launch_program=("${launch_program[@]}" --rounds 1)\012    for seat in "${!launch_program[@]}"; do # the planner''s pairs give way to these\012        [[ ${launch_program[seat]-} != --pairs ]] || unset "launch_program[seat]" "launch_program[seat + 1]"\012    done\012    launch_program=("${launch_program[@]}")\012    for ((round = 0; round < launch_split_rounds && round < circle; round++)); do\012        launches=()\012        for ((seat = 0; 2 * seat < circle; seat++)); do\012            pair=($(((round + seat) % circle)) $((seat ? (round + circle - seat) % circle : circle)))\012            ((pair[1] < $#)) || continue\012            run "$name.$round.$seat" "${nodes[pair[0]]}" "${nodes[pair[1]]}" &\012            launches+=($!)\012        done\012        wait "${launches[@]}"\012    done\012}\012\012# run_or_split NAME NODE...\012run_or_split() { run "$@" || [[ ! $launch_split_limit ]] || split "$@"; }\012\012# on COUNT PER_LAUNCH PROGRAM...: covers the job''s first COUNT nodes with launches side by side.\012on() {\012    local nodes=("${job_nodes[@]:0:$1}") size=$2 first launches=()\012    shift 2\012    local launch_program=("$@")\012    ((size <= ${#nodes[@]})) || size=${#nodes[@]}\012    for ((first = 0; first + size <= ${#nodes[@]}; first += size)); do\012        run_or_split "$launch_number.$first" "${nodes[@]:first:size}" &\012        launches+=($!)\012    done\012    wait "${launches[@]}"\012    ((first == ${#nodes[@]})) || run_or_split "$launch_number.$first" "${nodes[@]: -size}"\012}\012\012# Gives a site''s command other partners.\012shuffle_nodes() {\012    local i j node\012    RANDOM=$1\012    for ((i = ${#job_nodes[@]} - 1; i > 0; i--)); do\012        j=$((RANDOM % (i + 1))) node=${job_nodes[i]}\012        job_nodes[i]=${job_nodes[j]} job_nodes[j]=$node\012    done\012}\012\012main() {\012    local name host\012    if ! (set -o noclobber && : >"$job_folder/journal"); then\012        echo "This job has run already, or $HOSTNAME cannot write to $job_folder." >&2\012        exit 1\012    fi\012    mapfile -t job_nodes < <(print_nodes | awk ''NF && !seen[$0]++'')\012    record start "$(now)" "$(join , "${job_nodes[@]}")"\012    if ((${#job_nodes[@]} == 0)); then\012        echo "The scheduler did not name this job''s nodes." >&2\012        exit 1\012    fi\012\012    declare -gA job_hosts # of the nodes whose host has another name, as in a cloud\012    while read -r name host; do\012        [[ $name == "$host" ]] || job_hosts[$name]=$host\012    done < <(print_hosts)\012\012    job_cores=$(usable_cores)\012    declare -gA job_environment\012    for name in $(compgen -e); do job_environment[$name]=${!name}; done\012    job_scratch=$(mktemp -d --tmpdir plumbline.XXXXXX) || exit\012    trap ''clean_up; exit 143'' TERM INT HUP\012    ulimit -Sc 0\012    raise_descriptor_limit\012    measure\012    rm -rf "$job_scratch"\012    record end "$(now)"\012}\012\012main\012','\012',char(10)),'');
CREATE TABLE runs (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    job         INTEGER NOT NULL REFERENCES jobs,
    check_name  TEXT NOT NULL,
    stack       TEXT NOT NULL,
    variant     TEXT NOT NULL,
    nodes       TEXT NOT NULL,
    ranks       INTEGER NOT NULL,
    started     INTEGER NOT NULL,
    duration    INTEGER NOT NULL,
    exit_status INTEGER NOT NULL,
    outcome     TEXT NOT NULL,
    fault       TEXT NOT NULL,
    reason      TEXT NOT NULL
);
INSERT INTO runs VALUES(1,1,'own','openmpi','','head',2,1798761782799413,19907,0,'ok','unknown','');
CREATE TABLE run_outputs (
    run    INTEGER PRIMARY KEY REFERENCES runs,
    stdout TEXT NOT NULL,
    stderr TEXT NOT NULL
);
INSERT INTO run_outputs VALUES(1,X'746f6f6b20330a',X'');
CREATE TABLE requests (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    purpose     TEXT NOT NULL,
    who         TEXT NOT NULL,
    time        INTEGER NOT NULL,
    deadline    INTEGER NOT NULL,
    checks      TEXT NOT NULL,
    nodes       TEXT NOT NULL,
    partners    TEXT NOT NULL,
    stack       TEXT,
    reservation TEXT,
    against     INTEGER,
    all_pairs   INTEGER NOT NULL,
    round       INTEGER NOT NULL DEFAULT 0,
    stopped     TEXT,
    ended       INTEGER,
    result      TEXT
, resume INTEGER NOT NULL DEFAULT 0);
INSERT INTO requests VALUES(1,'run','root',1798761782723378,1798765382723378,'own','','',NULL,NULL,NULL,0,1,NULL,1798761782839861,'{"results":[{"check":"own","stack":"openmpi","variant":null,"metric":"time","bytes":null,"rail":null,"node_count":1,"ranks":2,"threads":1,"unit":"us","better":"lower","median":3000000.0,"min":3000000.0,"max":3000000.0,"samples":1,"failed":0}],"failures":[],"launches":1,"failed_launches":0,"measured":"head","unmeasured":[],"incidents":[],"finding":false}',0);
CREATE TABLE visits (
    check_name TEXT NOT NULL,
    stack      TEXT NOT NULL,
    node       INTEGER NOT NULL REFERENCES nodes,
    job        INTEGER NOT NULL,
    tried      INTEGER NOT NULL,
    measured   INTEGER NOT NULL DEFAULT 0,
    changed    INTEGER NOT NULL DEFAULT 0, -- when a changed fact last recalled it
    recall     INTEGER NOT NULL DEFAULT 0,
    busy       INTEGER NOT NULL DEFAULT 0,
    count      INTEGER NOT NULL DEFAULT 0,
    misses     INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (check_name, stack, node)
) WITHOUT ROWID;
INSERT INTO visits VALUES('own','openmpi',9,1,1798761782799413,1798761782799413,0,0,19907,1,0);
CREATE TABLE arrivals (
    node INTEGER PRIMARY KEY REFERENCES nodes,
    time INTEGER NOT NULL
);
INSERT INTO arrivals VALUES(9,1798761782723378);
CREATE TABLE coverage (
    id               INTEGER PRIMARY KEY,
    time             INTEGER NOT NULL,
    fresh            INTEGER NOT NULL,
    pending          INTEGER NOT NULL,
    stale            INTEGER NOT NULL,
    stale_in_service INTEGER NOT NULL,
    retired          INTEGER NOT NULL,
    latest           INTEGER NOT NULL,
    sweep            INTEGER NOT NULL,
    budget_interval  INTEGER NOT NULL,
    interval         INTEGER NOT NULL,
    stale_after      INTEGER NOT NULL,
    spent            INTEGER NOT NULL,
    reserved         INTEGER NOT NULL,
    budget           REAL,
    used             REAL NOT NULL
);
CREATE TABLE measures (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    check_name TEXT NOT NULL,
    stack      TEXT NOT NULL,
    variant    TEXT NOT NULL,
    metric     TEXT NOT NULL,
    rail       TEXT NOT NULL,
    bytes      INTEGER NOT NULL, -- -1 for none
    node_count INTEGER NOT NULL, -- this and the next two are 0 where unknown
    ranks      INTEGER NOT NULL,
    threads    INTEGER NOT NULL,
    unit       TEXT NOT NULL,
    better     TEXT NOT NULL,
    first_us   INTEGER,          -- of its samples; an import moves these two only as it ends
    last_us    INTEGER,
    UNIQUE (check_name, metric, stack, variant, rail, bytes, node_count, ranks, threads, unit)
);
INSERT INTO measures VALUES(1,'pairs','','','latency','',8,2,0,0,'us','lower',1772323200000000,1773316800000000);
INSERT INTO measures VALUES(2,'own','openmpi','','time','',-1,1,2,1,'us','lower',1798761782799413,1798761782799413);
CREATE TABLE stale_rollups (
    measure INTEGER NOT NULL,
    day     INTEGER NOT NULL,
    edition INTEGER NOT NULL, -- differs after each write to the day; 0 if only groups changed
    PRIMARY KEY (measure, day)
) WITHOUT ROWID;
CREATE TABLE rollup_groups (
    node       INTEGER PRIMARY KEY,
    group_name TEXT NOT NULL
);
INSERT INTO rollup_groups VALUES(1,'default');
INSERT INTO rollup_groups VALUES(2,'default');
INSERT INTO rollup_groups VALUES(3,'default');
INSERT INTO rollup_groups VALUES(4,'default');
INSERT INTO rollup_groups VALUES(5,'default');
INSERT INTO rollup_groups VALUES(6,'default');
INSERT INTO rollup_groups VALUES(7,'default');
INSERT INTO rollup_groups VALUES(8,'default');
INSERT INTO rollup_groups VALUES(9,'default');
CREATE TABLE imports (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    time_us    INTEGER NOT NULL,
    who        TEXT NOT NULL,
    source     TEXT NOT NULL,
    state      TEXT NOT NULL, -- unfinished, done or undone
    samples    INTEGER NOT NULL DEFAULT 0,
    facts      INTEGER NOT NULL DEFAULT 0
);
INSERT INTO imports VALUES(1,1798761782565513,'root','/tmp/plumbline-fixture/facts.csv, /tmp/plumbline-fixture/samples.csv','done',96,9);
INSERT INTO imports VALUES(2,1798761782642643,'root','/tmp/plumbline-fixture/fabric.txt','done',0,0);
CREATE TABLE undated_texts (
    key     TEXT PRIMARY KEY,
    time_us INTEGER NOT NULL,
    import  INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE import_spans (
    import    INTEGER NOT NULL REFERENCES imports,
    measure   INTEGER NOT NULL,
    first_day INTEGER NOT NULL,
    last_day  INTEGER NOT NULL,
    PRIMARY KEY (import, measure)
) WITHOUT ROWID;
INSERT INTO import_spans VALUES(1,1,20513,20524);
CREATE TABLE facts (
    node       INTEGER NOT NULL,
    stack      TEXT NOT NULL,
    check_name TEXT NOT NULL,
    variant    TEXT NOT NULL,
    name       TEXT NOT NULL,
    time_us    INTEGER NOT NULL,
    value      TEXT NOT NULL,
    previous   TEXT,             -- the value of the row before
    seen_us    INTEGER NOT NULL, -- when it was last seen to hold
    import     INTEGER NOT NULL, -- 0 if seen here
    PRIMARY KEY (node, stack, check_name, variant, name, time_us)
) WITHOUT ROWID;
INSERT INTO facts VALUES(1,'','','','mlx5_0.firmware',1772323200000000,'28.39.1002',NULL,1772323200000000,1);
INSERT INTO facts VALUES(1,'','','','mlx5_0.firmware',1772992800000000,'28.40.1000','28.39.1002',1772992800000000,1);
INSERT INTO facts VALUES(2,'','','','mlx5_0.firmware',1772323200000000,'28.39.1002',NULL,1772323200000000,1);
INSERT INTO facts VALUES(3,'','','','mlx5_0.firmware',1772323200000000,'28.39.1002',NULL,1772323200000000,1);
INSERT INTO facts VALUES(4,'','','','mlx5_0.firmware',1772323200000000,'28.39.1002',NULL,1772323200000000,1);
INSERT INTO facts VALUES(5,'','','','mlx5_0.firmware',1772323200000000,'28.39.1002',NULL,1772323200000000,1);
INSERT INTO facts VALUES(6,'','','','mlx5_0.firmware',1772323200000000,'28.39.1002',NULL,1772323200000000,1);
INSERT INTO facts VALUES(7,'','','','mlx5_0.firmware',1772323200000000,'28.39.1002',NULL,1772323200000000,1);
INSERT INTO facts VALUES(8,'','','','mlx5_0.firmware',1772323200000000,'28.39.1002',NULL,1772323200000000,1);
CREATE TABLE fact_echoes (
    import     INTEGER NOT NULL,
    node       INTEGER NOT NULL,
    stack      TEXT NOT NULL,
    check_name TEXT NOT NULL,
    variant    TEXT NOT NULL,
    name       TEXT NOT NULL,
    holder     INTEGER NOT NULL, -- the import and the time of the row in `facts`
    since_us   INTEGER NOT NULL,
    value      TEXT NOT NULL,
    first_us   INTEGER NOT NULL,
    last_us    INTEGER NOT NULL,
    PRIMARY KEY (import, node, stack, check_name, variant, name, holder, since_us)
) WITHOUT ROWID;
CREATE TABLE counters (
    time_us   INTEGER NOT NULL,
    node      INTEGER NOT NULL,
    name      TEXT NOT NULL,
    run       INTEGER NOT NULL,
    delta     INTEGER NOT NULL,
    saturated INTEGER NOT NULL,
    PRIMARY KEY (time_us, node, name, run)
) WITHOUT ROWID;
CREATE TABLE marks (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    time INTEGER NOT NULL,
    text TEXT NOT NULL,
    who  TEXT NOT NULL
, switch TEXT NOT NULL DEFAULT '');
INSERT INTO marks VALUES(1,1772582400000000,'recabled rack 4','root','');
CREATE TABLE mark_nodes (
    mark INTEGER NOT NULL REFERENCES marks,
    name TEXT NOT NULL,
    node INTEGER, -- its id, if it had one
    PRIMARY KEY (mark, name)
) WITHOUT ROWID;
INSERT INTO mark_nodes VALUES(1,'cn5',5);
INSERT INTO mark_nodes VALUES(1,'cn6',7);
INSERT INTO mark_nodes VALUES(1,'cn7',8);
INSERT INTO mark_nodes VALUES(1,'cn8',2);
CREATE TABLE judge_state (
    id    INTEGER PRIMARY KEY,
    key   TEXT NOT NULL UNIQUE,
    value BLOB NOT NULL
);
INSERT INTO judge_state VALUES(1,'evidence/1',X'0080046fc84c06001700000008000000000000007112033ab3150b430000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000c94fad40c94fad40c94fad40c94fad400000000000000000000000000000000000000000000000000000000000000000df2c0441df2c0441df2c0441df2c0441e18ca340e18ca340e18ca340e18ca34000000000000000000000000000000000a00f5041feea9a41feea9a41feea9a41505a2d41505a2d41505a2d41505a2d41c482c940c482c940c482c940c482c940a00f504125988243415d8a44415d8a44a00f50412598824354db0e4454db0e44a00f504125988243f64b8f43f64b8f43a00f5041259882439b7193449b719344a00f5041259882438f3718448f371844a00f50412598824332a8984332a89843a00f504137904d4337904d4337904d43a00f504159a0d54259a0d54259a0d542a00f50416b2559426b2559426b25594295190e4195190e4195190e4195190e412cc8ad402cc8ad402cc8ad402cc8ad4000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da40a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf94072f0e94072f0e94072f0e94072f0d94072f0d94072f0d94072f0c94072f0c94072f0c94072f0b94072f0b94072f0b94072f0a94072f0a94072f0a94072f0994072f0994072f0994072f0894072f0894072f0894072f0894072f0894072f08940965a9040965a9040965a9040965aa040965aa040965aa040965ab040965ab040965ab040965ac040965ac040965ac040965ad040965ad040965ad040965ae040965ae040965ae040965af040965af040965af040a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da40a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf94072f0e94072f0e94072f0e94072f0d94072f0d94072f0d94072f0c94072f0c94072f0c94072f0b94072f0b94072f0b94072f0a94072f0a94072f0a94072f0994072f0994072f0994072f0894072f0894072f0894072f0894072f0894072f08940965a9040965a9040965a9040965aa040965aa040965aa040965ab040965ab040965ab040965ac040965ac040965ac040965ad040965ad040965ad040965ae040965ae040965ae040965af040965af040965af040a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940b3158b410000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da4061c4da40a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf94072f0e94072f0e94072f0e94072f0d94072f0d94072f0d94072f0c94072f0c94072f0c94072f0b94072f0b94072f0b94072f0a94072f0a94072f0a94072f0994072f0994072f0994072f0894072f0894072f0894072f0894072f0894072f08940965a9040965a9040965a9040965aa040965aa040965aa040965ab040965ab040965ab040965ac040965ac040965ac040965ad040965ad040965ad040965ae040965ae040965ae040965af040965af040965af040a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf940a8aaf9400700000000607e158c4c060000a081ea73b3f9ff080000000100000011000000000000000e798d3fa7d2313fd89bc8ba6d1203ba00106a24964c060000f095db69b3f9ff040000000100000012000000000000006ea48d3f0c2b323fc29344bb7112033a00c05533a04c06000040aacc5fb3f9ff01000000030000001300000000000000a04d8d3f8768313f3418d5ba7112033a00704142aa4c06000090bebd55b3f9ff010000000700000014000000000000006ea48d3fd12b323fcff12fbb6e1283ba00202d51b44c060000e0d2ae4bb3f9ff01000000060000001500000000000000fdca8c3f92bc303fb49c33bb6d1203ba00d01860be4c06000030e79f41b3f9ff0100000002000000160000000000000023228d3f5032313ff84d4f3a7012833a0080046fc84c06000080fb9037b3f9ff05000000010000001700000000000000a04d8d3f04a9313f6ca064bb7112033a010000004142519cb7c9d4d2000000000000000000000000000000000000000000000000070000000000000001000000020000000300000004000000050000000600000001000000000000000000000000000000000000000100000000000000000000000000000001000000000000006097bc59a25500007097bc59a25500008097bc59a25500000000000000000000000000000000000000000000000000009097bc59a25500000100000000000000000000802035e63f000000000000f03f00b04bd7d415573f000000e0543ae63f00000000000000003c864792c4200840000000000000f87f00b09206824c060000607e158c4c060000c05533a04c06000000000000000000000000000000000000106a24964c06000080046fc84c0600000000000000000007000000000000000000000000000000070000000000000007000000000000000000000000000000000000207a45e63f0000a7f7774c06001d74dc6f9318f83ff3f604adde20f83f000000000000000000b09206824c0600ed87929dc420f83f3be1cac1c41af83f000000000000000000607e158c4c06006d472bb4f528084038731e90da1ff83f010000000000000000106a24964c0600daffb2f82631084063a3dce3b21ff83f010000000000000000c05533a04c06003c864792c420084051b44a67ab21f83f010000000000000000704142aa4c0600daffb2f826310840971e7f53a01ff83f010000000000000000202d51b44c060019e7911d31080840087fde874119f83f010000000000000000d01860be4c0600fe479564931808409c9ecc02951ef83f01000000000000000080046fc84c06003c864792c4200840a613f2f7971bf83f01000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000900000000000000000000000000000000000000010000000100000000000000000000000000000000000000000000004b00000001000000000000000100000000000000000000e0543ae63f84b7f6d9604ae63f5184c3566983e83f000000000000000001000000000000000700000000000000010000000200000003000000040000000500000006000000');
INSERT INTO judge_state VALUES(2,'yardstick/1',X'00000000000032400000000000000000000000000000000001000000fec52086fec5208600000000120000000060c326eb4b0600ffbf5533a04c0600000000a00056da3f000000c07c52da3fcd9e90a5ac58683f0000000000000000ba312dd64d9d9e3ffa7e6abc7493883f000000000000000000000000000000000000000000000000000000000100000000000000000000000000000000000000000000002ee0633727a8e437442b2c3871b46638c2259138cebaaf388f71cf388eb7f038ee060a39e4021d391e9e3139032a4839c9f7603938557c39c6448d395ae99d398731b039dc2fc439bfefd9394175f139975e053ab8de123aca32213ac94f303a4828403ae9ac503acecc613a0676733afeca823ae90c8c3ad283953a29249f3a47eba83a97d9b23a33f3bc3a6340c73aeacdd13a05addc3a2af3e73a73b9f33ae10d003bd99b063baf950d3b110a153bb1061d3bb697253b45c72e3b2b9d383b9c1e433b1e4e4e3b862b5a3b16b4663bafe2733b0ad8803b9a09883bc2808f3bc43f973b844a9f3bcc9ea73bd944b03bca4bb93b63cbc23ba0e5cc3bd8c7d73b45abe33bc8d4f03bd593ff3b4b20083caa9c113cae6f1c3cd1c9283c9ed9363c0bca463c04c1583c2ede6c3cfc9c813c85f28d3cf4739b3c8021aa3c6ef7b93c49eeca3c2ffbdc3c2510f03ca110023d1cb00c3d76a6183ddf7f293d82744b3dd09d8e3dc5caea3d01b54c3e46ada93ef788fd3eafe6283f53144b3fd982613fc8846d3f05eb723f4c2b753f2944763fb706773fa6b1773fc552783ff7eb783fec7c793f34057a3f75847a3f72fa7a3f0b677b3f3fca7b3f2f247c3f1c757c3f66bd7c3f8bfd7c3f23367d3fd9677d3f66937d3f8fb97d3f15db7d3fb6f87d3f25137e3f002b7e3fd4407e3f13557e3f19687e3f2c7a7e3f7b8b7e3f259c7e3f3bac7e3fbabb7e3fa8ca7e3f0bd97e3fd9e67e3f07f47e3f90007f3f6d0c7f3f9d177f3f1e227f3ff42b7f3f24357f3fb53d7f3fb1457f3f264d7f3f1f547f3fad5a7f3fdf607f3fc2667f3f656c7f3fd4717f3f1b777f3f427c7f3f4e817f3f46867f3f298b7f3ff98f7f3fb5947f3f56997f3fde9d7f3f48a27f3f90a67f3fb1aa7f3fa7ae7f3f6fb27f3f04b67f3f64b97f3f8dbc7f3f7dbf7f3f35c27f3fb5c47f3ffec67f3f13c97f3ff6ca7f3faccc7f3f39ce7f3fa1cf7f3febd07f3f1bd27f3f36d37f3f40d47f3f3dd57f3f32d67f3f20d77f3f0bd87f3ff2d87f3fd7d97f3fbbda7f3f9cdb7f3f7cdc7f3f5add7f3f34de7f3f0bdf7f3fdcdf7f3fa7e07f3f6ce17f3f28e27f3fdce27f3f000000004600000000000000a0b9c201030000000400000087add33e00000000a0b9c20101000000020000005da4d13e00000000a0b9c20105000000060000002ff6d03e00000000a0b9c20107000000080000000900d33e0000000070bcc20105000000010000002874d33e0000000070bcc2010300000002000000d481d03e0000000070bcc20108000000060000005052d23e0000000070bcc20107000000040000004a5fcf3e0000000040bfc201050000000200000007fbd43e0000000040bfc2010600000004000000a578d13e0000000040bfc20107000000030000003bedd13e0000000040bfc2010800000001000000772bd33e0000000010c2c20107000000020000005f9ad33e0000000010c2c20104000000010000003373d43e0000000010c2c201060000000300000091e3d23e0000000010c2c20108000000050000004062cf3e00000000e0c4c2010100000003000000e693d23e00000000e0c4c2010400000005000000345cd13e00000000e0c4c201080000000200000063d7d13e00000000e0c4c2010600000007000000b4c1d43e00000000b0c7c20101000000070000001b53d43e00000000b0c7c201040000000800000005b0d23e00000000b0c7c201030000000500000045edd13e00000000b0c7c2010600000002000000b0e9d03e0000000080cac2010300000008000000fc57d33e0000000080cac2010100000006000000fcead03e0000000080cac201050000000700000096ced03e0000000080cac20104000000020000002223d43e0000000050cdc2010300000004000000babdd43e0000000050cdc2010100000002000000cee4d13e0000000050cdc20105000000060000000491d23e0000000050cdc20107000000080000000316d43e0000000020d0c2010500000001000000ad14d33e0000000020d0c20103000000020000007120d13e0000000020d0c2010800000006000000352ed33e0000000020d0c20107000000040000006a9ad03e00000000f0d2c20105000000020000003d0cd53e00000000f0d2c2010600000004000000f7c4d13e00000000f0d2c201070000000300000079ded13e00000000f0d2c20108000000010000000262d33e00000000c0d5c2010700000002000000fe88d33e00000000c0d5c2010400000001000000721ad43e00000000c0d5c2010600000003000000662ed33e00000000c0d5c2010800000005000000a0a3d03e0000000090d8c2010100000003000000439cd23e0000000090d8c2010400000005000000ad88d13e0000000090d8c2010800000002000000adcdd13e0000000090d8c2010600000007000000d4d5d43e0000000060dbc2010100000007000000370bd43e0000000060dbc2010400000008000000fcd5d23e0000000060dbc2010300000005000000044ed23e0000000060dbc2010600000002000000b607d13e0000000030dec20103000000080000007e5ed33e0000000030dec201010000000600000062ffd03e0000000030dec20105000000070000007313d13e0000000030dec2010400000002000000a717d43e0000000000e1c20103000000040000006d9ad43e0000000000e1c201010000000200000026ecd13e0000000000e1c2010500000006000000f71ad33e0000000000e1c20107000000080000009320d43e00000000d0e3c2010500000001000000a21bd33e00000000d0e3c20103000000020000004434d13e00000000d0e3c20108000000060000004d50d33e00000000d0e3c201070000000400000061b1d03e00000000a0e6c2010500000002000000e95dd53e00000000a0e6c2010600000004000000cef6d13e00000000a0e6c2010700000003000000da19d23e0000000070e9c2010700000002000000d9b1d33e0000000070e9c2010600000003000000d839d33e0000000070e9c2010800000005000000290dd13e00000000');
INSERT INTO judge_state VALUES(3,'offsets/1',X'01000000fec52086fec520860000000000000000000000000000000000000000000000000000000000000000010000000000000000000000000000000000000000000000000000000000000047159039000000000600010066466aba0000000006000100ae0d6aba000000000600010039f6a4ba00000000060001009f92efba00000000060001000e1812bb0000000006000100eeaea8ba00000000060001003122a8ba0000000006000100');
INSERT INTO judge_state VALUES(4,'progress',X'040000000100000001000000000000006c00000000000000a01d20000000000009000000000000000000000000000000dc26b01c6bc4283926f6f2d5f6630600');
INSERT INTO judge_state VALUES(5,'evidence/2',X'000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000');
CREATE TABLE incidents (
    id          INTEGER PRIMARY KEY AUTOINCREMENT, -- people quote it, so it is never used again
    state       TEXT NOT NULL,
    severity    TEXT NOT NULL,
    kind        TEXT NOT NULL,
    scope       TEXT NOT NULL,
    culprit     TEXT NOT NULL,
    change      REAL,
    last_good   INTEGER,
    began       INTEGER,
    confirmed   INTEGER,
    worsened    INTEGER,
    resolved    INTEGER,
    merged_into INTEGER,
    summary     TEXT NOT NULL,
    next        TEXT NOT NULL, -- a JSON array of commands
    evidence    TEXT,          -- a JSON object
    watch       TEXT,          -- set in plumbline's own incidents
    dossier     INTEGER,       -- this and the next are the judge's: see struct incident
    judged      INTEGER,
    -- The worst measure, spelled out: some incidents have only a check or a stack.
    measure     INTEGER,
    check_name  TEXT NOT NULL,
    stack       TEXT NOT NULL,
    variant     TEXT NOT NULL,
    metric      TEXT NOT NULL,
    rail        TEXT NOT NULL,
    bytes       INTEGER NOT NULL, -- -1 for none
    node_count  INTEGER NOT NULL,
    ranks       INTEGER NOT NULL,
    threads     INTEGER NOT NULL,
    unit        TEXT NOT NULL,
    better      TEXT NOT NULL
);
INSERT INTO incidents VALUES(1,'open','warning','slow','node','cn3',1.0017153261865794355,1772971200000000,1773014400000000,1773100800000000,NULL,NULL,NULL,'cn3 has 2.0x higher 8 B latency since 2026-03-09 00:00 UTC (pairs: 3.02 us, was 1.51 us). Just before, mlx5_0.firmware went from 28.39.1002 to 28.40.1000 on it, and on none of the other 7. Confirmed by 7 later runs.','["ssh cn3 ibstat","plumbline trend pairs --metric latency --nodes cn3","plumbline verify cn3"]','{"unit":"us","before":1.506707717,"after":3.01599993,"peers":1.506707717,"reruns":7,"share":1.0,"group":null,"twins":null,"series":[{"time":"2026-03-08T00:00:00Z","value":1.505999982,"expected":1.50802486,"bad":false},{"time":"2026-03-08T12:00:00Z","value":1.508000007,"expected":1.506535298,"bad":false},{"time":"2026-03-09T00:00:00Z","value":3.019999893,"expected":1.507776797,"bad":true},{"time":"2026-03-09T12:00:00Z","value":3.024000113,"expected":1.507738962,"bad":true},{"time":"2026-03-10T00:00:00Z","value":3.01599993,"expected":1.508220104,"bad":true},{"time":"2026-03-10T12:00:00Z","value":3.024000113,"expected":1.507721258,"bad":true},{"time":"2026-03-11T00:00:00Z","value":3.00399993,"expected":1.506166011,"bad":true},{"time":"2026-03-11T12:00:00Z","value":3.01199988,"expected":1.507466327,"bad":true},{"time":"2026-03-12T00:00:00Z","value":3.01599993,"expected":1.506736725,"bad":true},{"time":"2026-03-12T12:00:00Z","value":3.019999893,"expected":1.508676939,"bad":true}],"measures":[{"measure":1,"change":1.001715326,"check":"pairs","stack":null,"variant":null,"metric":"latency","bytes":8,"rail":null,"node_count":2,"ranks":null,"threads":null,"unit":"us","better":"lower"}],"hardware":[],"changes":[{"affected_with":"cn3","affected_without":null,"others_with":null,"others_without":"cn[1-2,4-7],head"}]}',NULL,NULL,1773316800000000,1,'pairs','','','latency','',8,2,0,0,'us','lower');
CREATE TABLE incident_nodes (
    incident INTEGER NOT NULL REFERENCES incidents,
    node     INTEGER NOT NULL REFERENCES nodes,
    PRIMARY KEY (incident, node)
) WITHOUT ROWID;
INSERT INTO incident_nodes VALUES(1,1);
CREATE TABLE incident_causes (
    incident      INTEGER NOT NULL REFERENCES incidents,
    rank          INTEGER NOT NULL, -- 0 is the likeliest
    fact          TEXT,
    old_value     TEXT,
    new_value     TEXT,
    mark          INTEGER,
    text          TEXT,
    time          INTEGER,
    affected_with INTEGER NOT NULL,
    others_with   INTEGER NOT NULL,
    others        INTEGER NOT NULL,
    PRIMARY KEY (incident, rank)
) WITHOUT ROWID;
INSERT INTO incident_causes VALUES(1,0,'mlx5_0.firmware','28.39.1002','28.40.1000',NULL,NULL,1772992800000000,1,0,7);
CREATE TABLE events (
    id       INTEGER PRIMARY KEY AUTOINCREMENT, -- receivers know a resent alert by it
    incident INTEGER NOT NULL REFERENCES incidents,
    time     INTEGER NOT NULL,
    event    TEXT NOT NULL,
    who      TEXT NOT NULL,
    text     TEXT NOT NULL,
    severity TEXT, -- NULL for an action
    told     TEXT  -- the incident as it then was, in JSON, if channels are to hear of it
);
INSERT INTO events VALUES(1,1,1773100800000000,'opened','','cn3 has 2.0x higher 8 B latency since 2026-03-09 00:00 UTC (pairs: 3.02 us, was 1.51 us). Just before, mlx5_0.firmware went from 28.39.1002 to 28.40.1000 on it, and on none of the other 7. Confirmed by 7 later runs.','warning',NULL);
INSERT INTO events VALUES(2,1,1798761782696125,'acked','root','vendor called',NULL,NULL);
CREATE TABLE channels (
    name          TEXT PRIMARY KEY,
    cursor        INTEGER NOT NULL, -- events up to this id are in `deliveries`
    delivered     INTEGER,
    attempted     INTEGER,
    retry         INTEGER,
    failing_since INTEGER,
    error         TEXT
) WITHOUT ROWID;
CREATE TABLE deliveries (
    channel  TEXT NOT NULL REFERENCES channels,
    incident INTEGER NOT NULL REFERENCES incidents,
    event    INTEGER NOT NULL REFERENCES events,
    state    TEXT NOT NULL, -- waiting, skipped, sending, sent or rejected
    sent_as  TEXT,          -- an update is `opened` to a channel that has not heard of the incident
    time     INTEGER NOT NULL, -- when it was queued, and later when it was sent
    PRIMARY KEY (channel, incident, event)
) WITHOUT ROWID;
CREATE TABLE silences (
    id         INTEGER PRIMARY KEY,
    nodes      TEXT NOT NULL, -- a hostlist, or '' for everything
    since      INTEGER NOT NULL,
    until      INTEGER NOT NULL,
    who        TEXT NOT NULL,
    reason     TEXT NOT NULL,
    cleared    INTEGER,
    cleared_by TEXT
);
INSERT INTO silences VALUES(1,'cn3',1798761782859080,1801353782859080,'root','awaiting parts',NULL,NULL);
CREATE TABLE daemon (
    id      INTEGER PRIMARY KEY CHECK (id = 1),
    started INTEGER NOT NULL,
    turned  INTEGER,
    url     TEXT NOT NULL
);
CREATE TABLE troubles (
    part  TEXT PRIMARY KEY,
    text  TEXT NOT NULL,
    since INTEGER NOT NULL,
    count INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TABLE topologies (
    time_us INTEGER PRIMARY KEY,
    text    TEXT NOT NULL
);
CREATE TABLE devices (
    id          INTEGER PRIMARY KEY,
    guid        INTEGER NOT NULL,
    card_guid   INTEGER NOT NULL,
    description TEXT NOT NULL,
    lid         INTEGER NOT NULL,
    port        INTEGER NOT NULL, -- an adapter's; 0 for a switch
    host        TEXT NOT NULL,
    rail        TEXT NOT NULL,
    node        INTEGER REFERENCES nodes
);
INSERT INTO devices VALUES(1,256,256,'leaf1',10,0,'','',NULL);
INSERT INTO devices VALUES(2,17,16,'cn1 mlx5_0',1,1,'cn1','mlx5_0',6);
INSERT INTO devices VALUES(3,33,32,'cn2 mlx5_0',2,1,'cn2','mlx5_0',4);
INSERT INTO devices VALUES(4,49,48,'cn3 mlx5_0',3,1,'cn3','mlx5_0',1);
INSERT INTO devices VALUES(5,65,64,'cn4 mlx5_0',4,1,'cn4','mlx5_0',3);
INSERT INTO devices VALUES(6,81,80,'cn5 mlx5_0',5,1,'cn5','mlx5_0',5);
INSERT INTO devices VALUES(7,97,96,'cn6 mlx5_0',6,1,'cn6','mlx5_0',7);
INSERT INTO devices VALUES(8,113,112,'cn7 mlx5_0',7,1,'cn7','mlx5_0',8);
INSERT INTO devices VALUES(9,129,128,'cn8 mlx5_0',8,1,'cn8','mlx5_0',2);
CREATE TABLE cables (
    id           INTEGER PRIMARY KEY,
    a            INTEGER NOT NULL, -- a device
    a_port       INTEGER NOT NULL,
    b            INTEGER NOT NULL,
    b_port       INTEGER NOT NULL,
    since_us     INTEGER NOT NULL,
    until_us     INTEGER,
    is_successor INTEGER NOT NULL
);
INSERT INTO cables VALUES(1,1,1,2,1,1772323200000000,NULL,0);
INSERT INTO cables VALUES(2,1,2,3,1,1772323200000000,NULL,0);
INSERT INTO cables VALUES(3,1,3,4,1,1772323200000000,NULL,0);
INSERT INTO cables VALUES(4,1,4,5,1,1772323200000000,NULL,0);
INSERT INTO cables VALUES(5,1,5,6,1,1772323200000000,NULL,0);
INSERT INTO cables VALUES(6,1,6,7,1,1772323200000000,NULL,0);
INSERT INTO cables VALUES(7,1,7,8,1,1772323200000000,NULL,0);
INSERT INTO cables VALUES(8,1,8,9,1,1772323200000000,NULL,0);
CREATE TABLE link_states (
    cable     INTEGER NOT NULL,
    time_us   INTEGER NOT NULL,
    before_us INTEGER NOT NULL,
    rate      TEXT NOT NULL, -- '' while it is down
    best      TEXT NOT NULL,
    PRIMARY KEY (cable, time_us)
) WITHOUT ROWID;
INSERT INTO link_states VALUES(1,1772323200000000,0,'4xEDR','4xEDR');
INSERT INTO link_states VALUES(2,1772323200000000,0,'4xEDR','4xEDR');
INSERT INTO link_states VALUES(3,1772323200000000,0,'4xEDR','4xEDR');
INSERT INTO link_states VALUES(4,1772323200000000,0,'4xEDR','4xEDR');
INSERT INTO link_states VALUES(5,1772323200000000,0,'4xEDR','4xEDR');
INSERT INTO link_states VALUES(6,1772323200000000,0,'4xEDR','4xEDR');
INSERT INTO link_states VALUES(7,1772323200000000,0,'4xEDR','4xEDR');
INSERT INTO link_states VALUES(8,1772323200000000,0,'4xEDR','4xEDR');
CREATE TABLE routes (
    time_us INTEGER NOT NULL,
    switch  INTEGER NOT NULL,
    ports   BLOB, -- a byte for each device: the port that leads to it, or 0
    PRIMARY KEY (time_us, switch)
);
CREATE TABLE port_counts (
    cable   INTEGER NOT NULL,
    side    INTEGER NOT NULL, -- 0 for the cable's a, 1 for its b
    counter TEXT NOT NULL,
    value   INTEGER NOT NULL,
    PRIMARY KEY (cable, side, counter)
) WITHOUT ROWID;
CREATE TABLE link_errors (
    time_us   INTEGER NOT NULL,
    cable     INTEGER NOT NULL,
    side      INTEGER NOT NULL,
    counter   TEXT NOT NULL,
    rise      INTEGER NOT NULL,
    before_us INTEGER NOT NULL,
    dump      INTEGER NOT NULL,
    PRIMARY KEY (time_us, cable, side, counter)
) WITHOUT ROWID;
CREATE TABLE fabric_changes (
    time_us   INTEGER NOT NULL,
    name      TEXT NOT NULL,
    fact      TEXT NOT NULL,
    component TEXT NOT NULL,
    cable     INTEGER,
    node      INTEGER,
    old_value TEXT NOT NULL,
    new_value TEXT NOT NULL,
    PRIMARY KEY (time_us, name, fact)
) WITHOUT ROWID;
CREATE TABLE defects (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    component    TEXT NOT NULL,
    name         TEXT NOT NULL,
    cable        INTEGER,
    node         INTEGER,
    kind         TEXT NOT NULL,
    value        TEXT NOT NULL,
    former       TEXT NOT NULL,
    last_good_us INTEGER NOT NULL,
    since_us     INTEGER NOT NULL,
    until_us     INTEGER,
    severity     TEXT NOT NULL,
    imported     INTEGER NOT NULL,
    a            TEXT NOT NULL, -- the lower end
    a_guid       INTEGER NOT NULL,
    a_port       INTEGER NOT NULL,
    b            TEXT NOT NULL,
    b_guid       INTEGER NOT NULL,
    b_port       INTEGER NOT NULL
);
CREATE TABLE dumps (
    time_us INTEGER NOT NULL,
    kind    TEXT NOT NULL,
    import  INTEGER NOT NULL, -- 0 if collected here
    PRIMARY KEY (time_us, kind)
) WITHOUT ROWID;
INSERT INTO dumps VALUES(1772323200000000,'discover',2);
CREATE TABLE fabric_sources (
    kind    TEXT PRIMARY KEY,
    seen_us INTEGER NOT NULL, -- the latest dump
    dumps   INTEGER NOT NULL
) WITHOUT ROWID;
INSERT INTO fabric_sources VALUES('discover',1772323200000000,1);
INSERT INTO fabric_sources VALUES('errors',0,0);
INSERT INTO fabric_sources VALUES('routes',0,0);
CREATE TABLE fabric_stamps (
    graph   INTEGER NOT NULL,
    defects INTEGER NOT NULL
);
INSERT INTO fabric_stamps VALUES(1,0);
CREATE TABLE retry_keys (
    action TEXT NOT NULL,
    key    TEXT NOT NULL,
    made   INTEGER NOT NULL,
    time   INTEGER NOT NULL,
    PRIMARY KEY (action, key)
) WITHOUT ROWID;
CREATE TABLE crossings (
    component TEXT NOT NULL,
    loaded    INTEGER NOT NULL,
    job       INTEGER NOT NULL,
    time      INTEGER NOT NULL,
    PRIMARY KEY (component, loaded)
) WITHOUT ROWID;
CREATE TABLE resumed_nodes (
    request INTEGER NOT NULL REFERENCES requests (id),
    node    TEXT NOT NULL,
    reason  TEXT NOT NULL,
    PRIMARY KEY (request, node)
) WITHOUT ROWID;
CREATE TABLE sample_blocks (
    id             INTEGER PRIMARY KEY,
    measure        INTEGER NOT NULL,
    day            INTEGER NOT NULL, -- since 1970, in UTC
    layer          INTEGER NOT NULL, -- 0, or more for copies of pairs as their peers see them
    last_subject   INTEGER NOT NULL,
    last_us        INTEGER NOT NULL,
    count          INTEGER NOT NULL,
    subject        INTEGER NOT NULL, -- a node, minus a node set, or 0
    second         INTEGER NOT NULL, -- of the day
    micro          INTEGER NOT NULL,
    peer           INTEGER NOT NULL, -- a node, or 0
    kind           INTEGER NOT NULL, -- 3 bits of path, 3 of outcome, and 1 for each missing value
    import         INTEGER NOT NULL, -- 0 if measured here
    run            INTEGER NOT NULL, -- a number, minus the position of a name in run_names, or 0
    median,                          -- these four are whole numbers, but in a block of one sample
    min,
    p99,
    max,
    median_divisor REAL NOT NULL,    -- by which each gives its value exactly
    min_divisor    REAL NOT NULL,
    p99_divisor    REAL NOT NULL,
    max_divisor    REAL NOT NULL,
    subject_bits   BLOB,
    second_bits    BLOB,
    micro_bits     BLOB,
    peer_bits      BLOB,
    kind_bits      BLOB,
    import_bits    BLOB,
    run_bits       BLOB,
    median_bits    BLOB,
    min_bits       BLOB,
    p99_bits       BLOB,
    max_bits       BLOB,
    run_names      BLOB              -- each ends with a zero byte
);
INSERT INTO sample_blocks VALUES(1,1,20513,0,8,1772366400000000,8,1,0,0,1,896,1,0,1500,0,0,0,1000.0,1.0,1.0,1.0,X'9048fb',X'00000000c0a80000c0a80000c0a8c0a8',NULL,X'598aaf',NULL,NULL,NULL,X'c642a860',NULL,NULL,NULL,NULL);
INSERT INTO sample_blocks VALUES(2,1,20514,0,8,1772452800000000,8,4,0,0,1,896,1,0,1500,0,0,0,1000.0,1.0,1.0,1.0,X'88b491',X'c0a800000000c0a80000c0a80000c0a8',NULL,X'c8a480',NULL,NULL,NULL,X'cc62840a',NULL,NULL,NULL,NULL);
INSERT INTO sample_blocks VALUES(3,1,20515,0,8,1772496000000000,8,1,0,0,2,896,1,0,1500,0,0,0,1000.0,1.0,1.0,1.0,X'80b6f6',X'0000c0a8c0a80000c0a80000c0a80000',NULL,X'e9e602',NULL,NULL,NULL,X'c824a640',NULL,NULL,NULL,NULL);
INSERT INTO sample_blocks VALUES(4,1,20516,0,7,1772625600000000,8,1,0,0,2,896,1,0,1500,0,0,0,1000.0,1.0,1.0,1.0,X'8034d2',X'0000c0a80000c0a800000000c0a8c0a8',NULL,X'8485d2',NULL,NULL,NULL,X'62c80aa4',NULL,NULL,NULL,NULL);
INSERT INTO sample_blocks VALUES(5,1,20517,0,8,1772712000000000,8,3,0,0,1,896,1,0,1500,0,0,0,1000.0,1.0,1.0,1.0,X'9046b6',X'00000000c0a8c0a80000c0a80000c0a8',NULL,X'413615',NULL,NULL,NULL,X'822c40a6',NULL,NULL,NULL,NULL);
INSERT INTO sample_blocks VALUES(6,1,20518,0,8,1772798400000000,8,1,0,0,1,896,1,0,1500,0,0,0,1000.0,1.0,1.0,1.0,X'd85aff',X'c0a80000c0a80000c0a800000000c0a8',NULL,X'02e530',NULL,NULL,NULL,X'c8628a40',NULL,NULL,NULL,NULL);
INSERT INTO sample_blocks VALUES(7,1,20519,0,6,1772841600000000,8,1,0,0,2,896,1,0,1500,0,0,0,1000.0,1.0,1.0,1.0,X'80b4b1',X'0000c0a80000c0a80000c0a8c0a80000',NULL,X'e56c14',NULL,NULL,NULL,X'2c84a600',NULL,NULL,NULL,NULL);
INSERT INTO sample_blocks VALUES(8,1,20520,0,8,1772971200000000,8,1,0,0,1,896,1,0,1500,0,0,0,1000.0,1.0,1.0,1.0,X'9048fb',X'00000000c0a80000c0a80000c0a8c0a8',NULL,X'598aaf',NULL,NULL,NULL,X'c642a860',NULL,NULL,NULL,NULL);
INSERT INTO sample_blocks VALUES(9,1,20521,0,8,1773057600000000,8,4,0,0,1,896,1,0,1500,0,0,0,1000.0,1.0,1.0,1.0,X'88b491',X'c0a800000000c0a80000c0a80000c0a8',NULL,X'c8a480',NULL,NULL,NULL,X'f46580000c400004c01700',NULL,NULL,NULL,NULL);
INSERT INTO sample_blocks VALUES(10,1,20522,0,8,1773100800000000,8,1,0,0,2,896,1,0,1500,0,0,0,1000.0,1.0,1.0,1.0,X'80b6f6',X'0000c0a8c0a80000c0a80000c0a80000',NULL,X'e9e602',NULL,NULL,NULL,X'eca52f0104600005008000',NULL,NULL,NULL,NULL);
INSERT INTO sample_blocks VALUES(11,1,20523,0,7,1773230400000000,8,1,0,0,2,896,1,0,1500,0,0,0,1000.0,1.0,1.0,1.0,X'8034d2',X'0000c0a80000c0a800000000c0a8c0a8',NULL,X'8485d2',NULL,NULL,NULL,X'e0452f0218a00000104001',NULL,NULL,NULL,NULL);
INSERT INTO sample_blocks VALUES(12,1,20524,0,8,1773316800000000,8,3,0,0,1,896,1,0,1500,0,0,0,1000.0,1.0,1.0,1.0,X'9046b6',X'00000000c0a8c0a80000c0a80000c0a8',NULL,X'413615',NULL,NULL,NULL,X'02602f03040000021800be',NULL,NULL,NULL,NULL);
INSERT INTO sample_blocks VALUES(13,2,20819,0,9,1798761782799413,1,9,182,799413,0,896,0,1,3000000.0,NULL,NULL,NULL,1.0,1.0,1.0,1.0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE rollups (
    measure    INTEGER NOT NULL,
    group_name TEXT NOT NULL,
    day        INTEGER NOT NULL,
    path       INTEGER NOT NULL,
    count      INTEGER NOT NULL, -- of values
    failures   INTEGER NOT NULL,
    first_us   INTEGER NOT NULL,
    last_us    INTEGER NOT NULL,
    median     REAL,
    spread     REAL,
    min        REAL,
    p10        REAL,
    p90        REAL,
    max        REAL,
    sealed     INTEGER NOT NULL DEFAULT 0, -- its samples were pruned, so it is never made again
    PRIMARY KEY (measure, group_name, day, path)
) WITHOUT ROWID;
INSERT INTO rollups VALUES(1,'',20513,0,8,0,1772323200000000,1772366400000000,1.5060000000000000053,0.0044478066555168104326,1.5,1.5014000000000000678,1.5106000000000001648,1.5120000000000000106,0);
INSERT INTO rollups VALUES(1,'',20514,0,8,0,1772409600000000,1772452800000000,1.5070000000000001172,0.0059304088740224133319,1.5,1.5014000000000000678,1.5120000000000000106,1.5120000000000000106,0);
INSERT INTO rollups VALUES(1,'',20515,0,8,0,1772496000000000,1772539200000000,1.5049999999999998934,0.0044478066555168104326,1.5,1.5014000000000000678,1.5106000000000001648,1.5120000000000000106,0);
INSERT INTO rollups VALUES(1,'',20516,0,8,0,1772582400000000,1772625600000000,1.5070000000000001172,0.0044478066555168104326,1.5,1.5014000000000000678,1.5106000000000001648,1.5120000000000000106,0);
INSERT INTO rollups VALUES(1,'',20517,0,8,0,1772668800000000,1772712000000000,1.5049999999999998934,0.0044478066555168104326,1.5,1.5014000000000000678,1.5106000000000001648,1.5120000000000000106,0);
INSERT INTO rollups VALUES(1,'',20518,0,8,0,1772755200000000,1772798400000000,1.5070000000000001172,0.0044478066555168104326,1.5,1.5014000000000000678,1.5106000000000001648,1.5120000000000000106,0);
INSERT INTO rollups VALUES(1,'',20519,0,8,0,1772841600000000,1772884800000000,1.5049999999999998934,0.0059304088740224133319,1.5,1.5,1.5106000000000001648,1.5120000000000000106,0);
INSERT INTO rollups VALUES(1,'',20520,0,8,0,1772928000000000,1772971200000000,1.5060000000000000053,0.0044478066555168104326,1.5,1.5014000000000000678,1.5106000000000001648,1.5120000000000000106,0);
INSERT INTO rollups VALUES(1,'',20521,0,8,0,1773014400000000,1773057600000000,1.5070000000000001172,0.0074130110925280170985,1.5,1.5014000000000000678,3.0212000000000003296,3.0240000000000000213,0);
INSERT INTO rollups VALUES(1,'',20522,0,8,0,1773100800000000,1773144000000000,1.5049999999999998934,0.0059304088740222485331,1.5,1.5014000000000000678,3.0184000000000001939,3.0240000000000000213,0);
INSERT INTO rollups VALUES(1,'',20523,0,8,0,1773187200000000,1773230400000000,1.5100000000000000088,0.0059304088740224133319,1.5,1.5028000000000001357,3.0064000000000001833,3.0120000000000000106,0);
INSERT INTO rollups VALUES(1,'',20524,0,8,0,1773273600000000,1773316800000000,1.5049999999999998934,0.0059304088740222485331,1.5,1.5014000000000000678,3.017199999999999882,3.0200000000000000177,0);
INSERT INTO rollups VALUES(1,'default',20513,0,8,0,1772323200000000,1772366400000000,1.5060000000000000053,0.0044478066555168104326,1.5,1.5014000000000000678,1.5106000000000001648,1.5120000000000000106,0);
INSERT INTO rollups VALUES(1,'default',20514,0,8,0,1772409600000000,1772452800000000,1.5070000000000001172,0.0059304088740224133319,1.5,1.5014000000000000678,1.5120000000000000106,1.5120000000000000106,0);
INSERT INTO rollups VALUES(1,'default',20515,0,8,0,1772496000000000,1772539200000000,1.5049999999999998934,0.0044478066555168104326,1.5,1.5014000000000000678,1.5106000000000001648,1.5120000000000000106,0);
INSERT INTO rollups VALUES(1,'default',20516,0,8,0,1772582400000000,1772625600000000,1.5070000000000001172,0.0044478066555168104326,1.5,1.5014000000000000678,1.5106000000000001648,1.5120000000000000106,0);
INSERT INTO rollups VALUES(1,'default',20517,0,8,0,1772668800000000,1772712000000000,1.5049999999999998934,0.0044478066555168104326,1.5,1.5014000000000000678,1.5106000000000001648,1.5120000000000000106,0);
INSERT INTO rollups VALUES(1,'default',20518,0,8,0,1772755200000000,1772798400000000,1.5070000000000001172,0.0044478066555168104326,1.5,1.5014000000000000678,1.5106000000000001648,1.5120000000000000106,0);
INSERT INTO rollups VALUES(1,'default',20519,0,8,0,1772841600000000,1772884800000000,1.5049999999999998934,0.0059304088740224133319,1.5,1.5,1.5106000000000001648,1.5120000000000000106,0);
INSERT INTO rollups VALUES(1,'default',20520,0,8,0,1772928000000000,1772971200000000,1.5060000000000000053,0.0044478066555168104326,1.5,1.5014000000000000678,1.5106000000000001648,1.5120000000000000106,0);
INSERT INTO rollups VALUES(1,'default',20521,0,8,0,1773014400000000,1773057600000000,1.5070000000000001172,0.0074130110925280170985,1.5,1.5014000000000000678,3.0212000000000003296,3.0240000000000000213,0);
INSERT INTO rollups VALUES(1,'default',20522,0,8,0,1773100800000000,1773144000000000,1.5049999999999998934,0.0059304088740222485331,1.5,1.5014000000000000678,3.0184000000000001939,3.0240000000000000213,0);
INSERT INTO rollups VALUES(1,'default',20523,0,8,0,1773187200000000,1773230400000000,1.5100000000000000088,0.0059304088740224133319,1.5,1.5028000000000001357,3.0064000000000001833,3.0120000000000000106,0);
INSERT INTO rollups VALUES(1,'default',20524,0,8,0,1773273600000000,1773316800000000,1.5049999999999998934,0.0059304088740222485331,1.5,1.5014000000000000678,3.017199999999999882,3.0200000000000000177,0);
INSERT INTO rollups VALUES(2,'',20819,0,1,0,1798761782799413,1798761782799413,3000000.0,0.0,3000000.0,3000000.0,3000000.0,3000000.0,0);
INSERT INTO rollups VALUES(2,'default',20819,0,1,0,1798761782799413,1798761782799413,3000000.0,0.0,3000000.0,3000000.0,3000000.0,3000000.0,0);
CREATE TABLE node_reports (
    node       INTEGER PRIMARY KEY REFERENCES nodes,
    time_us    INTEGER NOT NULL,
    boot_id    TEXT NOT NULL
);
CREATE TABLE counter_totals (
    node  INTEGER NOT NULL REFERENCES nodes,
    name  TEXT NOT NULL,
    total INTEGER NOT NULL,
    PRIMARY KEY (node, name)
) WITHOUT ROWID;
CREATE TABLE findings (
    id              INTEGER PRIMARY KEY,
    incident        INTEGER NOT NULL,
    measure         INTEGER NOT NULL, -- 0 for hardware
    kind            TEXT NOT NULL,
    severity        TEXT NOT NULL DEFAULT 'info',
    culprit         TEXT NOT NULL,    -- its kind
    name            TEXT NOT NULL,
    value           TEXT NOT NULL,
    group_name      TEXT NOT NULL DEFAULT '',
    mark            INTEGER,
    from_path       INTEGER NOT NULL,
    members         TEXT NOT NULL,    -- NODE or NODE:SINCE:UNTIL, separated by spaces
    factor          REAL NOT NULL,
    first_factor    REAL NOT NULL,
    former_factor   REAL NOT NULL DEFAULT 1,
    share           REAL NOT NULL,
    measured        REAL,
    yardstick       REAL,
    last_good       INTEGER,
    began           INTEGER NOT NULL,
    confirmed       INTEGER,          -- NULL for a suspect
    ended           INTEGER,
    closed          INTEGER,
    judged          INTEGER NOT NULL,
    live            INTEGER NOT NULL DEFAULT 0,
    bad_jobs        INTEGER NOT NULL DEFAULT 0,
    failed_run      INTEGER,
    launches        INTEGER NOT NULL DEFAULT 0,
    slow_launches   INTEGER NOT NULL DEFAULT 0,
    failed_launches INTEGER NOT NULL DEFAULT 0,
    worst_factor    REAL NOT NULL DEFAULT 1,
    jobs            BLOB,             -- struct job_value, for each of the latest
    subject         TEXT NOT NULL DEFAULT '',
    found           TEXT NOT NULL DEFAULT '',
    expected        TEXT NOT NULL DEFAULT '',
    stands_apart    INTEGER NOT NULL DEFAULT 0, -- from a wider fault that was found later
    some_nodes      INTEGER NOT NULL DEFAULT 0, -- of its group, and not the group as a whole
    shown           INTEGER                     -- by when it had surely begun
);
INSERT INTO findings VALUES(1,1,1,'slow','info','node','','','',NULL,0,'1',2.0017153261865794355,2.002948910120805781,1.0,1.0,3.0159999301984310449,NULL,1772971200000000,1773014400000000,1773100800000000,NULL,NULL,1773316800000000,0,8,NULL,8,8,0,2.0056758480888348117,X'0000a7f7774c06001d74dc6f9318f83ff3f604adde20f83f000000000000000000b09206824c0600ed87929dc420f83f3be1cac1c41af83f000000000000000000607e158c4c06006d472bb4f528084038731e90da1ff83f010000000000000000106a24964c0600daffb2f82631084063a3dce3b21ff83f010000000000000000c05533a04c06003c864792c420084051b44a67ab21f83f010000000000000000704142aa4c0600daffb2f826310840971e7f53a01ff83f010000000000000000202d51b44c060019e7911d31080840087fde874119f83f010000000000000000d01860be4c0600fe479564931808409c9ecc02951ef83f01000000000000000080046fc84c06003c864792c4200840a613f2f7971bf83f01000000000000000030f07dd24c06006d472bb4f528084045331f6e8a23f83f0100000000000000','','','',0,0,1773057600000000);
CREATE TABLE wishes (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    time       INTEGER NOT NULL,
    check_name TEXT NOT NULL,
    stack      TEXT NOT NULL,
    nodes      TEXT NOT NULL, -- names, separated by spaces
    component  TEXT NOT NULL DEFAULT '', -- or the name of a switch or link
    reason     TEXT NOT NULL,
    UNIQUE (check_name, stack, nodes, component)
);
CREATE TABLE levels (
    measure    INTEGER NOT NULL,
    group_name TEXT NOT NULL,
    peer_group TEXT NOT NULL,
    path       INTEGER NOT NULL,
    slowness   REAL,
    spread     REAL,
    first_us   INTEGER NOT NULL,
    live       INTEGER NOT NULL,
    jobs       BLOB, -- struct job_slowness, for each of the latest
    PRIMARY KEY (measure, group_name, peer_group, path)
);
INSERT INTO levels VALUES(2,'default','default',0,14.914122581481933593,0.0,1798761782799413,1,X'356c19ddf6630600000000e007d42d40');
INSERT INTO levels VALUES(1,'default','default',0,0.41149917244911193847,0.0029719707495309056512,1772323200000000,0,X'0060c326eb4b060000000060464ada3f0010af35f54b060000000020c21eda3f00c09a44ff4b060000000080633fda3f00708653094c0600000000e06a3fda3f00207262134c0600000000008834da3f00d05d711d4c0600000000c0a829da3f00804980274c060000000060a129da3f0030358f314c060000000060464ada3f00e0209e3b4c060000000020c21eda3f00900cad454c060000000080633fda3f0040f8bb4f4c0600000000e06a3fda3f00f0e3ca594c0600000000008834da3f00a0cfd9634c0600000000c0a829da3f0050bbe86d4c060000000060a129da3f0000a7f7774c060000000060464ada3f00b09206824c060000000020c21eda3f00607e158c4c0600000000603b4ada3f00106a24964c0600000000e06a3fda3f00c05533a04c060000000080633fda3f00704142aa4c0600000000e0c51eda3f00202d51b44c0600000000204a4ada3f00d01860be4c0600000000200160da3f0080046fc84c0600000000a0f808da3f');
INSERT INTO levels VALUES(1,'default','default',2,0.41218525171279907226,0.0029478236528846769003,1772712000000000,0,X'0030f07dd24c0600000000e0c51eda3f');
CREATE TABLE clearances (
    time_us INTEGER NOT NULL,
    node    INTEGER NOT NULL,
    PRIMARY KEY (time_us, node)
) WITHOUT ROWID;
CREATE TABLE fact_stamps (
    facts    INTEGER NOT NULL,
    hardware INTEGER NOT NULL
);
INSERT INTO fact_stamps VALUES(9,0);
CREATE TABLE clock_jumps (
    from_us INTEGER NOT NULL,
    to_us   INTEGER NOT NULL
);
CREATE TABLE numbers (n INTEGER PRIMARY KEY);
INSERT INTO numbers VALUES(0);
INSERT INTO numbers VALUES(1);
INSERT INTO numbers VALUES(2);
INSERT INTO numbers VALUES(3);
INSERT INTO numbers VALUES(4);
INSERT INTO numbers VALUES(5);
INSERT INTO numbers VALUES(6);
INSERT INTO numbers VALUES(7);
INSERT INTO numbers VALUES(8);
INSERT INTO numbers VALUES(9);
INSERT INTO numbers VALUES(10);
INSERT INTO numbers VALUES(11);
INSERT INTO numbers VALUES(12);
INSERT INTO numbers VALUES(13);
INSERT INTO numbers VALUES(14);
INSERT INTO numbers VALUES(15);
INSERT INTO numbers VALUES(16);
INSERT INTO numbers VALUES(17);
INSERT INTO numbers VALUES(18);
INSERT INTO numbers VALUES(19);
INSERT INTO numbers VALUES(20);
INSERT INTO numbers VALUES(21);
INSERT INTO numbers VALUES(22);
INSERT INTO numbers VALUES(23);
INSERT INTO numbers VALUES(24);
INSERT INTO numbers VALUES(25);
INSERT INTO numbers VALUES(26);
INSERT INTO numbers VALUES(27);
INSERT INTO numbers VALUES(28);
INSERT INTO numbers VALUES(29);
INSERT INTO numbers VALUES(30);
INSERT INTO numbers VALUES(31);
INSERT INTO numbers VALUES(32);
INSERT INTO numbers VALUES(33);
INSERT INTO numbers VALUES(34);
INSERT INTO numbers VALUES(35);
INSERT INTO numbers VALUES(36);
INSERT INTO numbers VALUES(37);
INSERT INTO numbers VALUES(38);
INSERT INTO numbers VALUES(39);
INSERT INTO numbers VALUES(40);
INSERT INTO numbers VALUES(41);
INSERT INTO numbers VALUES(42);
INSERT INTO numbers VALUES(43);
INSERT INTO numbers VALUES(44);
INSERT INTO numbers VALUES(45);
INSERT INTO numbers VALUES(46);
INSERT INTO numbers VALUES(47);
INSERT INTO numbers VALUES(48);
INSERT INTO numbers VALUES(49);
INSERT INTO numbers VALUES(50);
INSERT INTO numbers VALUES(51);
INSERT INTO numbers VALUES(52);
INSERT INTO numbers VALUES(53);
INSERT INTO numbers VALUES(54);
INSERT INTO numbers VALUES(55);
INSERT INTO numbers VALUES(56);
INSERT INTO numbers VALUES(57);
INSERT INTO numbers VALUES(58);
INSERT INTO numbers VALUES(59);
INSERT INTO numbers VALUES(60);
INSERT INTO numbers VALUES(61);
INSERT INTO numbers VALUES(62);
INSERT INTO numbers VALUES(63);
INSERT INTO numbers VALUES(64);
INSERT INTO numbers VALUES(65);
INSERT INTO numbers VALUES(66);
INSERT INTO numbers VALUES(67);
INSERT INTO numbers VALUES(68);
INSERT INTO numbers VALUES(69);
INSERT INTO numbers VALUES(70);
INSERT INTO numbers VALUES(71);
INSERT INTO numbers VALUES(72);
INSERT INTO numbers VALUES(73);
INSERT INTO numbers VALUES(74);
INSERT INTO numbers VALUES(75);
INSERT INTO numbers VALUES(76);
INSERT INTO numbers VALUES(77);
INSERT INTO numbers VALUES(78);
INSERT INTO numbers VALUES(79);
INSERT INTO numbers VALUES(80);
INSERT INTO numbers VALUES(81);
INSERT INTO numbers VALUES(82);
INSERT INTO numbers VALUES(83);
INSERT INTO numbers VALUES(84);
INSERT INTO numbers VALUES(85);
INSERT INTO numbers VALUES(86);
INSERT INTO numbers VALUES(87);
INSERT INTO numbers VALUES(88);
INSERT INTO numbers VALUES(89);
INSERT INTO numbers VALUES(90);
INSERT INTO numbers VALUES(91);
INSERT INTO numbers VALUES(92);
INSERT INTO numbers VALUES(93);
INSERT INTO numbers VALUES(94);
INSERT INTO numbers VALUES(95);
INSERT INTO numbers VALUES(96);
INSERT INTO numbers VALUES(97);
INSERT INTO numbers VALUES(98);
INSERT INTO numbers VALUES(99);
INSERT INTO numbers VALUES(100);
INSERT INTO numbers VALUES(101);
INSERT INTO numbers VALUES(102);
INSERT INTO numbers VALUES(103);
INSERT INTO numbers VALUES(104);
INSERT INTO numbers VALUES(105);
INSERT INTO numbers VALUES(106);
INSERT INTO numbers VALUES(107);
INSERT INTO numbers VALUES(108);
INSERT INTO numbers VALUES(109);
INSERT INTO numbers VALUES(110);
INSERT INTO numbers VALUES(111);
INSERT INTO numbers VALUES(112);
INSERT INTO numbers VALUES(113);
INSERT INTO numbers VALUES(114);
INSERT INTO numbers VALUES(115);
INSERT INTO numbers VALUES(116);
INSERT INTO numbers VALUES(117);
INSERT INTO numbers VALUES(118);
INSERT INTO numbers VALUES(119);
INSERT INTO numbers VALUES(120);
INSERT INTO numbers VALUES(121);
INSERT INTO numbers VALUES(122);
INSERT INTO numbers VALUES(123);
INSERT INTO numbers VALUES(124);
INSERT INTO numbers VALUES(125);
INSERT INTO numbers VALUES(126);
INSERT INTO numbers VALUES(127);
INSERT INTO numbers VALUES(128);
INSERT INTO numbers VALUES(129);
INSERT INTO numbers VALUES(130);
INSERT INTO numbers VALUES(131);
INSERT INTO numbers VALUES(132);
INSERT INTO numbers VALUES(133);
INSERT INTO numbers VALUES(134);
INSERT INTO numbers VALUES(135);
INSERT INTO numbers VALUES(136);
INSERT INTO numbers VALUES(137);
INSERT INTO numbers VALUES(138);
INSERT INTO numbers VALUES(139);
INSERT INTO numbers VALUES(140);
INSERT INTO numbers VALUES(141);
INSERT INTO numbers VALUES(142);
INSERT INTO numbers VALUES(143);
INSERT INTO numbers VALUES(144);
INSERT INTO numbers VALUES(145);
INSERT INTO numbers VALUES(146);
INSERT INTO numbers VALUES(147);
INSERT INTO numbers VALUES(148);
INSERT INTO numbers VALUES(149);
INSERT INTO numbers VALUES(150);
INSERT INTO numbers VALUES(151);
INSERT INTO numbers VALUES(152);
INSERT INTO numbers VALUES(153);
INSERT INTO numbers VALUES(154);
INSERT INTO numbers VALUES(155);
INSERT INTO numbers VALUES(156);
INSERT INTO numbers VALUES(157);
INSERT INTO numbers VALUES(158);
INSERT INTO numbers VALUES(159);
INSERT INTO numbers VALUES(160);
INSERT INTO numbers VALUES(161);
INSERT INTO numbers VALUES(162);
INSERT INTO numbers VALUES(163);
INSERT INTO numbers VALUES(164);
INSERT INTO numbers VALUES(165);
INSERT INTO numbers VALUES(166);
INSERT INTO numbers VALUES(167);
INSERT INTO numbers VALUES(168);
INSERT INTO numbers VALUES(169);
INSERT INTO numbers VALUES(170);
INSERT INTO numbers VALUES(171);
INSERT INTO numbers VALUES(172);
INSERT INTO numbers VALUES(173);
INSERT INTO numbers VALUES(174);
INSERT INTO numbers VALUES(175);
INSERT INTO numbers VALUES(176);
INSERT INTO numbers VALUES(177);
INSERT INTO numbers VALUES(178);
INSERT INTO numbers VALUES(179);
INSERT INTO numbers VALUES(180);
INSERT INTO numbers VALUES(181);
INSERT INTO numbers VALUES(182);
INSERT INTO numbers VALUES(183);
INSERT INTO numbers VALUES(184);
INSERT INTO numbers VALUES(185);
INSERT INTO numbers VALUES(186);
INSERT INTO numbers VALUES(187);
INSERT INTO numbers VALUES(188);
INSERT INTO numbers VALUES(189);
INSERT INTO numbers VALUES(190);
INSERT INTO numbers VALUES(191);
INSERT INTO numbers VALUES(192);
INSERT INTO numbers VALUES(193);
INSERT INTO numbers VALUES(194);
INSERT INTO numbers VALUES(195);
INSERT INTO numbers VALUES(196);
INSERT INTO numbers VALUES(197);
INSERT INTO numbers VALUES(198);
INSERT INTO numbers VALUES(199);
INSERT INTO numbers VALUES(200);
INSERT INTO numbers VALUES(201);
INSERT INTO numbers VALUES(202);
INSERT INTO numbers VALUES(203);
INSERT INTO numbers VALUES(204);
INSERT INTO numbers VALUES(205);
INSERT INTO numbers VALUES(206);
INSERT INTO numbers VALUES(207);
INSERT INTO numbers VALUES(208);
INSERT INTO numbers VALUES(209);
INSERT INTO numbers VALUES(210);
INSERT INTO numbers VALUES(211);
INSERT INTO numbers VALUES(212);
INSERT INTO numbers VALUES(213);
INSERT INTO numbers VALUES(214);
INSERT INTO numbers VALUES(215);
INSERT INTO numbers VALUES(216);
INSERT INTO numbers VALUES(217);
INSERT INTO numbers VALUES(218);
INSERT INTO numbers VALUES(219);
INSERT INTO numbers VALUES(220);
INSERT INTO numbers VALUES(221);
INSERT INTO numbers VALUES(222);
INSERT INTO numbers VALUES(223);
INSERT INTO numbers VALUES(224);
INSERT INTO numbers VALUES(225);
INSERT INTO numbers VALUES(226);
INSERT INTO numbers VALUES(227);
INSERT INTO numbers VALUES(228);
INSERT INTO numbers VALUES(229);
INSERT INTO numbers VALUES(230);
INSERT INTO numbers VALUES(231);
INSERT INTO numbers VALUES(232);
INSERT INTO numbers VALUES(233);
INSERT INTO numbers VALUES(234);
INSERT INTO numbers VALUES(235);
INSERT INTO numbers VALUES(236);
INSERT INTO numbers VALUES(237);
INSERT INTO numbers VALUES(238);
INSERT INTO numbers VALUES(239);
INSERT INTO numbers VALUES(240);
INSERT INTO numbers VALUES(241);
INSERT INTO numbers VALUES(242);
INSERT INTO numbers VALUES(243);
INSERT INTO numbers VALUES(244);
INSERT INTO numbers VALUES(245);
INSERT INTO numbers VALUES(246);
INSERT INTO numbers VALUES(247);
INSERT INTO numbers VALUES(248);
INSERT INTO numbers VALUES(249);
INSERT INTO numbers VALUES(250);
INSERT INTO numbers VALUES(251);
INSERT INTO numbers VALUES(252);
INSERT INTO numbers VALUES(253);
INSERT INTO numbers VALUES(254);
INSERT INTO numbers VALUES(255);
INSERT INTO numbers VALUES(256);
INSERT INTO numbers VALUES(257);
INSERT INTO numbers VALUES(258);
INSERT INTO numbers VALUES(259);
INSERT INTO numbers VALUES(260);
INSERT INTO numbers VALUES(261);
INSERT INTO numbers VALUES(262);
INSERT INTO numbers VALUES(263);
INSERT INTO numbers VALUES(264);
INSERT INTO numbers VALUES(265);
INSERT INTO numbers VALUES(266);
INSERT INTO numbers VALUES(267);
INSERT INTO numbers VALUES(268);
INSERT INTO numbers VALUES(269);
INSERT INTO numbers VALUES(270);
INSERT INTO numbers VALUES(271);
INSERT INTO numbers VALUES(272);
INSERT INTO numbers VALUES(273);
INSERT INTO numbers VALUES(274);
INSERT INTO numbers VALUES(275);
INSERT INTO numbers VALUES(276);
INSERT INTO numbers VALUES(277);
INSERT INTO numbers VALUES(278);
INSERT INTO numbers VALUES(279);
INSERT INTO numbers VALUES(280);
INSERT INTO numbers VALUES(281);
INSERT INTO numbers VALUES(282);
INSERT INTO numbers VALUES(283);
INSERT INTO numbers VALUES(284);
INSERT INTO numbers VALUES(285);
INSERT INTO numbers VALUES(286);
INSERT INTO numbers VALUES(287);
INSERT INTO numbers VALUES(288);
INSERT INTO numbers VALUES(289);
INSERT INTO numbers VALUES(290);
INSERT INTO numbers VALUES(291);
INSERT INTO numbers VALUES(292);
INSERT INTO numbers VALUES(293);
INSERT INTO numbers VALUES(294);
INSERT INTO numbers VALUES(295);
INSERT INTO numbers VALUES(296);
INSERT INTO numbers VALUES(297);
INSERT INTO numbers VALUES(298);
INSERT INTO numbers VALUES(299);
INSERT INTO numbers VALUES(300);
INSERT INTO numbers VALUES(301);
INSERT INTO numbers VALUES(302);
INSERT INTO numbers VALUES(303);
INSERT INTO numbers VALUES(304);
INSERT INTO numbers VALUES(305);
INSERT INTO numbers VALUES(306);
INSERT INTO numbers VALUES(307);
INSERT INTO numbers VALUES(308);
INSERT INTO numbers VALUES(309);
INSERT INTO numbers VALUES(310);
INSERT INTO numbers VALUES(311);
INSERT INTO numbers VALUES(312);
INSERT INTO numbers VALUES(313);
INSERT INTO numbers VALUES(314);
INSERT INTO numbers VALUES(315);
INSERT INTO numbers VALUES(316);
INSERT INTO numbers VALUES(317);
INSERT INTO numbers VALUES(318);
INSERT INTO numbers VALUES(319);
INSERT INTO numbers VALUES(320);
INSERT INTO numbers VALUES(321);
INSERT INTO numbers VALUES(322);
INSERT INTO numbers VALUES(323);
INSERT INTO numbers VALUES(324);
INSERT INTO numbers VALUES(325);
INSERT INTO numbers VALUES(326);
INSERT INTO numbers VALUES(327);
INSERT INTO numbers VALUES(328);
INSERT INTO numbers VALUES(329);
INSERT INTO numbers VALUES(330);
INSERT INTO numbers VALUES(331);
INSERT INTO numbers VALUES(332);
INSERT INTO numbers VALUES(333);
INSERT INTO numbers VALUES(334);
INSERT INTO numbers VALUES(335);
INSERT INTO numbers VALUES(336);
INSERT INTO numbers VALUES(337);
INSERT INTO numbers VALUES(338);
INSERT INTO numbers VALUES(339);
INSERT INTO numbers VALUES(340);
INSERT INTO numbers VALUES(341);
INSERT INTO numbers VALUES(342);
INSERT INTO numbers VALUES(343);
INSERT INTO numbers VALUES(344);
INSERT INTO numbers VALUES(345);
INSERT INTO numbers VALUES(346);
INSERT INTO numbers VALUES(347);
INSERT INTO numbers VALUES(348);
INSERT INTO numbers VALUES(349);
INSERT INTO numbers VALUES(350);
INSERT INTO numbers VALUES(351);
INSERT INTO numbers VALUES(352);
INSERT INTO numbers VALUES(353);
INSERT INTO numbers VALUES(354);
INSERT INTO numbers VALUES(355);
INSERT INTO numbers VALUES(356);
INSERT INTO numbers VALUES(357);
INSERT INTO numbers VALUES(358);
INSERT INTO numbers VALUES(359);
INSERT INTO numbers VALUES(360);
INSERT INTO numbers VALUES(361);
INSERT INTO numbers VALUES(362);
INSERT INTO numbers VALUES(363);
INSERT INTO numbers VALUES(364);
INSERT INTO numbers VALUES(365);
INSERT INTO numbers VALUES(366);
INSERT INTO numbers VALUES(367);
INSERT INTO numbers VALUES(368);
INSERT INTO numbers VALUES(369);
INSERT INTO numbers VALUES(370);
INSERT INTO numbers VALUES(371);
INSERT INTO numbers VALUES(372);
INSERT INTO numbers VALUES(373);
INSERT INTO numbers VALUES(374);
INSERT INTO numbers VALUES(375);
INSERT INTO numbers VALUES(376);
INSERT INTO numbers VALUES(377);
INSERT INTO numbers VALUES(378);
INSERT INTO numbers VALUES(379);
INSERT INTO numbers VALUES(380);
INSERT INTO numbers VALUES(381);
INSERT INTO numbers VALUES(382);
INSERT INTO numbers VALUES(383);
INSERT INTO numbers VALUES(384);
INSERT INTO numbers VALUES(385);
INSERT INTO numbers VALUES(386);
INSERT INTO numbers VALUES(387);
INSERT INTO numbers VALUES(388);
INSERT INTO numbers VALUES(389);
INSERT INTO numbers VALUES(390);
INSERT INTO numbers VALUES(391);
INSERT INTO numbers VALUES(392);
INSERT INTO numbers VALUES(393);
INSERT INTO numbers VALUES(394);
INSERT INTO numbers VALUES(395);
INSERT INTO numbers VALUES(396);
INSERT INTO numbers VALUES(397);
INSERT INTO numbers VALUES(398);
INSERT INTO numbers VALUES(399);
INSERT INTO numbers VALUES(400);
INSERT INTO numbers VALUES(401);
INSERT INTO numbers VALUES(402);
INSERT INTO numbers VALUES(403);
INSERT INTO numbers VALUES(404);
INSERT INTO numbers VALUES(405);
INSERT INTO numbers VALUES(406);
INSERT INTO numbers VALUES(407);
INSERT INTO numbers VALUES(408);
INSERT INTO numbers VALUES(409);
INSERT INTO numbers VALUES(410);
INSERT INTO numbers VALUES(411);
INSERT INTO numbers VALUES(412);
INSERT INTO numbers VALUES(413);
INSERT INTO numbers VALUES(414);
INSERT INTO numbers VALUES(415);
INSERT INTO numbers VALUES(416);
INSERT INTO numbers VALUES(417);
INSERT INTO numbers VALUES(418);
INSERT INTO numbers VALUES(419);
INSERT INTO numbers VALUES(420);
INSERT INTO numbers VALUES(421);
INSERT INTO numbers VALUES(422);
INSERT INTO numbers VALUES(423);
INSERT INTO numbers VALUES(424);
INSERT INTO numbers VALUES(425);
INSERT INTO numbers VALUES(426);
INSERT INTO numbers VALUES(427);
INSERT INTO numbers VALUES(428);
INSERT INTO numbers VALUES(429);
INSERT INTO numbers VALUES(430);
INSERT INTO numbers VALUES(431);
INSERT INTO numbers VALUES(432);
INSERT INTO numbers VALUES(433);
INSERT INTO numbers VALUES(434);
INSERT INTO numbers VALUES(435);
INSERT INTO numbers VALUES(436);
INSERT INTO numbers VALUES(437);
INSERT INTO numbers VALUES(438);
INSERT INTO numbers VALUES(439);
INSERT INTO numbers VALUES(440);
INSERT INTO numbers VALUES(441);
INSERT INTO numbers VALUES(442);
INSERT INTO numbers VALUES(443);
INSERT INTO numbers VALUES(444);
INSERT INTO numbers VALUES(445);
INSERT INTO numbers VALUES(446);
INSERT INTO numbers VALUES(447);
INSERT INTO numbers VALUES(448);
INSERT INTO numbers VALUES(449);
INSERT INTO numbers VALUES(450);
INSERT INTO numbers VALUES(451);
INSERT INTO numbers VALUES(452);
INSERT INTO numbers VALUES(453);
INSERT INTO numbers VALUES(454);
INSERT INTO numbers VALUES(455);
INSERT INTO numbers VALUES(456);
INSERT INTO numbers VALUES(457);
INSERT INTO numbers VALUES(458);
INSERT INTO numbers VALUES(459);
INSERT INTO numbers VALUES(460);
INSERT INTO numbers VALUES(461);
INSERT INTO numbers VALUES(462);
INSERT INTO numbers VALUES(463);
INSERT INTO numbers VALUES(464);
INSERT INTO numbers VALUES(465);
INSERT INTO numbers VALUES(466);
INSERT INTO numbers VALUES(467);
INSERT INTO numbers VALUES(468);
INSERT INTO numbers VALUES(469);
INSERT INTO numbers VALUES(470);
INSERT INTO numbers VALUES(471);
INSERT INTO numbers VALUES(472);
INSERT INTO numbers VALUES(473);
INSERT INTO numbers VALUES(474);
INSERT INTO numbers VALUES(475);
INSERT INTO numbers VALUES(476);
INSERT INTO numbers VALUES(477);
INSERT INTO numbers VALUES(478);
INSERT INTO numbers VALUES(479);
INSERT INTO numbers VALUES(480);
INSERT INTO numbers VALUES(481);
INSERT INTO numbers VALUES(482);
INSERT INTO numbers VALUES(483);
INSERT INTO numbers VALUES(484);
INSERT INTO numbers VALUES(485);
INSERT INTO numbers VALUES(486);
INSERT INTO numbers VALUES(487);
INSERT INTO numbers VALUES(488);
INSERT INTO numbers VALUES(489);
INSERT INTO numbers VALUES(490);
INSERT INTO numbers VALUES(491);
INSERT INTO numbers VALUES(492);
INSERT INTO numbers VALUES(493);
INSERT INTO numbers VALUES(494);
INSERT INTO numbers VALUES(495);
INSERT INTO numbers VALUES(496);
INSERT INTO numbers VALUES(497);
INSERT INTO numbers VALUES(498);
INSERT INTO numbers VALUES(499);
INSERT INTO numbers VALUES(500);
INSERT INTO numbers VALUES(501);
INSERT INTO numbers VALUES(502);
INSERT INTO numbers VALUES(503);
INSERT INTO numbers VALUES(504);
INSERT INTO numbers VALUES(505);
INSERT INTO numbers VALUES(506);
INSERT INTO numbers VALUES(507);
INSERT INTO numbers VALUES(508);
INSERT INTO numbers VALUES(509);
INSERT INTO numbers VALUES(510);
INSERT INTO numbers VALUES(511);
INSERT INTO numbers VALUES(512);
INSERT INTO numbers VALUES(513);
INSERT INTO numbers VALUES(514);
INSERT INTO numbers VALUES(515);
INSERT INTO numbers VALUES(516);
INSERT INTO numbers VALUES(517);
INSERT INTO numbers VALUES(518);
INSERT INTO numbers VALUES(519);
INSERT INTO numbers VALUES(520);
INSERT INTO numbers VALUES(521);
INSERT INTO numbers VALUES(522);
INSERT INTO numbers VALUES(523);
INSERT INTO numbers VALUES(524);
INSERT INTO numbers VALUES(525);
INSERT INTO numbers VALUES(526);
INSERT INTO numbers VALUES(527);
INSERT INTO numbers VALUES(528);
INSERT INTO numbers VALUES(529);
INSERT INTO numbers VALUES(530);
INSERT INTO numbers VALUES(531);
INSERT INTO numbers VALUES(532);
INSERT INTO numbers VALUES(533);
INSERT INTO numbers VALUES(534);
INSERT INTO numbers VALUES(535);
INSERT INTO numbers VALUES(536);
INSERT INTO numbers VALUES(537);
INSERT INTO numbers VALUES(538);
INSERT INTO numbers VALUES(539);
INSERT INTO numbers VALUES(540);
INSERT INTO numbers VALUES(541);
INSERT INTO numbers VALUES(542);
INSERT INTO numbers VALUES(543);
INSERT INTO numbers VALUES(544);
INSERT INTO numbers VALUES(545);
INSERT INTO numbers VALUES(546);
INSERT INTO numbers VALUES(547);
INSERT INTO numbers VALUES(548);
INSERT INTO numbers VALUES(549);
INSERT INTO numbers VALUES(550);
INSERT INTO numbers VALUES(551);
INSERT INTO numbers VALUES(552);
INSERT INTO numbers VALUES(553);
INSERT INTO numbers VALUES(554);
INSERT INTO numbers VALUES(555);
INSERT INTO numbers VALUES(556);
INSERT INTO numbers VALUES(557);
INSERT INTO numbers VALUES(558);
INSERT INTO numbers VALUES(559);
INSERT INTO numbers VALUES(560);
INSERT INTO numbers VALUES(561);
INSERT INTO numbers VALUES(562);
INSERT INTO numbers VALUES(563);
INSERT INTO numbers VALUES(564);
INSERT INTO numbers VALUES(565);
INSERT INTO numbers VALUES(566);
INSERT INTO numbers VALUES(567);
INSERT INTO numbers VALUES(568);
INSERT INTO numbers VALUES(569);
INSERT INTO numbers VALUES(570);
INSERT INTO numbers VALUES(571);
INSERT INTO numbers VALUES(572);
INSERT INTO numbers VALUES(573);
INSERT INTO numbers VALUES(574);
INSERT INTO numbers VALUES(575);
INSERT INTO numbers VALUES(576);
INSERT INTO numbers VALUES(577);
INSERT INTO numbers VALUES(578);
INSERT INTO numbers VALUES(579);
INSERT INTO numbers VALUES(580);
INSERT INTO numbers VALUES(581);
INSERT INTO numbers VALUES(582);
INSERT INTO numbers VALUES(583);
INSERT INTO numbers VALUES(584);
INSERT INTO numbers VALUES(585);
INSERT INTO numbers VALUES(586);
INSERT INTO numbers VALUES(587);
INSERT INTO numbers VALUES(588);
INSERT INTO numbers VALUES(589);
INSERT INTO numbers VALUES(590);
INSERT INTO numbers VALUES(591);
INSERT INTO numbers VALUES(592);
INSERT INTO numbers VALUES(593);
INSERT INTO numbers VALUES(594);
INSERT INTO numbers VALUES(595);
INSERT INTO numbers VALUES(596);
INSERT INTO numbers VALUES(597);
INSERT INTO numbers VALUES(598);
INSERT INTO numbers VALUES(599);
INSERT INTO numbers VALUES(600);
INSERT INTO numbers VALUES(601);
INSERT INTO numbers VALUES(602);
INSERT INTO numbers VALUES(603);
INSERT INTO numbers VALUES(604);
INSERT INTO numbers VALUES(605);
INSERT INTO numbers VALUES(606);
INSERT INTO numbers VALUES(607);
INSERT INTO numbers VALUES(608);
INSERT INTO numbers VALUES(609);
INSERT INTO numbers VALUES(610);
INSERT INTO numbers VALUES(611);
INSERT INTO numbers VALUES(612);
INSERT INTO numbers VALUES(613);
INSERT INTO numbers VALUES(614);
INSERT INTO numbers VALUES(615);
INSERT INTO numbers VALUES(616);
INSERT INTO numbers VALUES(617);
INSERT INTO numbers VALUES(618);
INSERT INTO numbers VALUES(619);
INSERT INTO numbers VALUES(620);
INSERT INTO numbers VALUES(621);
INSERT INTO numbers VALUES(622);
INSERT INTO numbers VALUES(623);
INSERT INTO numbers VALUES(624);
INSERT INTO numbers VALUES(625);
INSERT INTO numbers VALUES(626);
INSERT INTO numbers VALUES(627);
INSERT INTO numbers VALUES(628);
INSERT INTO numbers VALUES(629);
INSERT INTO numbers VALUES(630);
INSERT INTO numbers VALUES(631);
INSERT INTO numbers VALUES(632);
INSERT INTO numbers VALUES(633);
INSERT INTO numbers VALUES(634);
INSERT INTO numbers VALUES(635);
INSERT INTO numbers VALUES(636);
INSERT INTO numbers VALUES(637);
INSERT INTO numbers VALUES(638);
INSERT INTO numbers VALUES(639);
INSERT INTO numbers VALUES(640);
INSERT INTO numbers VALUES(641);
INSERT INTO numbers VALUES(642);
INSERT INTO numbers VALUES(643);
INSERT INTO numbers VALUES(644);
INSERT INTO numbers VALUES(645);
INSERT INTO numbers VALUES(646);
INSERT INTO numbers VALUES(647);
INSERT INTO numbers VALUES(648);
INSERT INTO numbers VALUES(649);
INSERT INTO numbers VALUES(650);
INSERT INTO numbers VALUES(651);
INSERT INTO numbers VALUES(652);
INSERT INTO numbers VALUES(653);
INSERT INTO numbers VALUES(654);
INSERT INTO numbers VALUES(655);
INSERT INTO numbers VALUES(656);
INSERT INTO numbers VALUES(657);
INSERT INTO numbers VALUES(658);
INSERT INTO numbers VALUES(659);
INSERT INTO numbers VALUES(660);
INSERT INTO numbers VALUES(661);
INSERT INTO numbers VALUES(662);
INSERT INTO numbers VALUES(663);
INSERT INTO numbers VALUES(664);
INSERT INTO numbers VALUES(665);
INSERT INTO numbers VALUES(666);
INSERT INTO numbers VALUES(667);
INSERT INTO numbers VALUES(668);
INSERT INTO numbers VALUES(669);
INSERT INTO numbers VALUES(670);
INSERT INTO numbers VALUES(671);
INSERT INTO numbers VALUES(672);
INSERT INTO numbers VALUES(673);
INSERT INTO numbers VALUES(674);
INSERT INTO numbers VALUES(675);
INSERT INTO numbers VALUES(676);
INSERT INTO numbers VALUES(677);
INSERT INTO numbers VALUES(678);
INSERT INTO numbers VALUES(679);
INSERT INTO numbers VALUES(680);
INSERT INTO numbers VALUES(681);
INSERT INTO numbers VALUES(682);
INSERT INTO numbers VALUES(683);
INSERT INTO numbers VALUES(684);
INSERT INTO numbers VALUES(685);
INSERT INTO numbers VALUES(686);
INSERT INTO numbers VALUES(687);
INSERT INTO numbers VALUES(688);
INSERT INTO numbers VALUES(689);
INSERT INTO numbers VALUES(690);
INSERT INTO numbers VALUES(691);
INSERT INTO numbers VALUES(692);
INSERT INTO numbers VALUES(693);
INSERT INTO numbers VALUES(694);
INSERT INTO numbers VALUES(695);
INSERT INTO numbers VALUES(696);
INSERT INTO numbers VALUES(697);
INSERT INTO numbers VALUES(698);
INSERT INTO numbers VALUES(699);
INSERT INTO numbers VALUES(700);
INSERT INTO numbers VALUES(701);
INSERT INTO numbers VALUES(702);
INSERT INTO numbers VALUES(703);
INSERT INTO numbers VALUES(704);
INSERT INTO numbers VALUES(705);
INSERT INTO numbers VALUES(706);
INSERT INTO numbers VALUES(707);
INSERT INTO numbers VALUES(708);
INSERT INTO numbers VALUES(709);
INSERT INTO numbers VALUES(710);
INSERT INTO numbers VALUES(711);
INSERT INTO numbers VALUES(712);
INSERT INTO numbers VALUES(713);
INSERT INTO numbers VALUES(714);
INSERT INTO numbers VALUES(715);
INSERT INTO numbers VALUES(716);
INSERT INTO numbers VALUES(717);
INSERT INTO numbers VALUES(718);
INSERT INTO numbers VALUES(719);
INSERT INTO numbers VALUES(720);
INSERT INTO numbers VALUES(721);
INSERT INTO numbers VALUES(722);
INSERT INTO numbers VALUES(723);
INSERT INTO numbers VALUES(724);
INSERT INTO numbers VALUES(725);
INSERT INTO numbers VALUES(726);
INSERT INTO numbers VALUES(727);
INSERT INTO numbers VALUES(728);
INSERT INTO numbers VALUES(729);
INSERT INTO numbers VALUES(730);
INSERT INTO numbers VALUES(731);
INSERT INTO numbers VALUES(732);
INSERT INTO numbers VALUES(733);
INSERT INTO numbers VALUES(734);
INSERT INTO numbers VALUES(735);
INSERT INTO numbers VALUES(736);
INSERT INTO numbers VALUES(737);
INSERT INTO numbers VALUES(738);
INSERT INTO numbers VALUES(739);
INSERT INTO numbers VALUES(740);
INSERT INTO numbers VALUES(741);
INSERT INTO numbers VALUES(742);
INSERT INTO numbers VALUES(743);
INSERT INTO numbers VALUES(744);
INSERT INTO numbers VALUES(745);
INSERT INTO numbers VALUES(746);
INSERT INTO numbers VALUES(747);
INSERT INTO numbers VALUES(748);
INSERT INTO numbers VALUES(749);
INSERT INTO numbers VALUES(750);
INSERT INTO numbers VALUES(751);
INSERT INTO numbers VALUES(752);
INSERT INTO numbers VALUES(753);
INSERT INTO numbers VALUES(754);
INSERT INTO numbers VALUES(755);
INSERT INTO numbers VALUES(756);
INSERT INTO numbers VALUES(757);
INSERT INTO numbers VALUES(758);
INSERT INTO numbers VALUES(759);
INSERT INTO numbers VALUES(760);
INSERT INTO numbers VALUES(761);
INSERT INTO numbers VALUES(762);
INSERT INTO numbers VALUES(763);
INSERT INTO numbers VALUES(764);
INSERT INTO numbers VALUES(765);
INSERT INTO numbers VALUES(766);
INSERT INTO numbers VALUES(767);
INSERT INTO numbers VALUES(768);
INSERT INTO numbers VALUES(769);
INSERT INTO numbers VALUES(770);
INSERT INTO numbers VALUES(771);
INSERT INTO numbers VALUES(772);
INSERT INTO numbers VALUES(773);
INSERT INTO numbers VALUES(774);
INSERT INTO numbers VALUES(775);
INSERT INTO numbers VALUES(776);
INSERT INTO numbers VALUES(777);
INSERT INTO numbers VALUES(778);
INSERT INTO numbers VALUES(779);
INSERT INTO numbers VALUES(780);
INSERT INTO numbers VALUES(781);
INSERT INTO numbers VALUES(782);
INSERT INTO numbers VALUES(783);
INSERT INTO numbers VALUES(784);
INSERT INTO numbers VALUES(785);
INSERT INTO numbers VALUES(786);
INSERT INTO numbers VALUES(787);
INSERT INTO numbers VALUES(788);
INSERT INTO numbers VALUES(789);
INSERT INTO numbers VALUES(790);
INSERT INTO numbers VALUES(791);
INSERT INTO numbers VALUES(792);
INSERT INTO numbers VALUES(793);
INSERT INTO numbers VALUES(794);
INSERT INTO numbers VALUES(795);
INSERT INTO numbers VALUES(796);
INSERT INTO numbers VALUES(797);
INSERT INTO numbers VALUES(798);
INSERT INTO numbers VALUES(799);
INSERT INTO numbers VALUES(800);
INSERT INTO numbers VALUES(801);
INSERT INTO numbers VALUES(802);
INSERT INTO numbers VALUES(803);
INSERT INTO numbers VALUES(804);
INSERT INTO numbers VALUES(805);
INSERT INTO numbers VALUES(806);
INSERT INTO numbers VALUES(807);
INSERT INTO numbers VALUES(808);
INSERT INTO numbers VALUES(809);
INSERT INTO numbers VALUES(810);
INSERT INTO numbers VALUES(811);
INSERT INTO numbers VALUES(812);
INSERT INTO numbers VALUES(813);
INSERT INTO numbers VALUES(814);
INSERT INTO numbers VALUES(815);
INSERT INTO numbers VALUES(816);
INSERT INTO numbers VALUES(817);
INSERT INTO numbers VALUES(818);
INSERT INTO numbers VALUES(819);
INSERT INTO numbers VALUES(820);
INSERT INTO numbers VALUES(821);
INSERT INTO numbers VALUES(822);
INSERT INTO numbers VALUES(823);
INSERT INTO numbers VALUES(824);
INSERT INTO numbers VALUES(825);
INSERT INTO numbers VALUES(826);
INSERT INTO numbers VALUES(827);
INSERT INTO numbers VALUES(828);
INSERT INTO numbers VALUES(829);
INSERT INTO numbers VALUES(830);
INSERT INTO numbers VALUES(831);
INSERT INTO numbers VALUES(832);
INSERT INTO numbers VALUES(833);
INSERT INTO numbers VALUES(834);
INSERT INTO numbers VALUES(835);
INSERT INTO numbers VALUES(836);
INSERT INTO numbers VALUES(837);
INSERT INTO numbers VALUES(838);
INSERT INTO numbers VALUES(839);
INSERT INTO numbers VALUES(840);
INSERT INTO numbers VALUES(841);
INSERT INTO numbers VALUES(842);
INSERT INTO numbers VALUES(843);
INSERT INTO numbers VALUES(844);
INSERT INTO numbers VALUES(845);
INSERT INTO numbers VALUES(846);
INSERT INTO numbers VALUES(847);
INSERT INTO numbers VALUES(848);
INSERT INTO numbers VALUES(849);
INSERT INTO numbers VALUES(850);
INSERT INTO numbers VALUES(851);
INSERT INTO numbers VALUES(852);
INSERT INTO numbers VALUES(853);
INSERT INTO numbers VALUES(854);
INSERT INTO numbers VALUES(855);
INSERT INTO numbers VALUES(856);
INSERT INTO numbers VALUES(857);
INSERT INTO numbers VALUES(858);
INSERT INTO numbers VALUES(859);
INSERT INTO numbers VALUES(860);
INSERT INTO numbers VALUES(861);
INSERT INTO numbers VALUES(862);
INSERT INTO numbers VALUES(863);
INSERT INTO numbers VALUES(864);
INSERT INTO numbers VALUES(865);
INSERT INTO numbers VALUES(866);
INSERT INTO numbers VALUES(867);
INSERT INTO numbers VALUES(868);
INSERT INTO numbers VALUES(869);
INSERT INTO numbers VALUES(870);
INSERT INTO numbers VALUES(871);
INSERT INTO numbers VALUES(872);
INSERT INTO numbers VALUES(873);
INSERT INTO numbers VALUES(874);
INSERT INTO numbers VALUES(875);
INSERT INTO numbers VALUES(876);
INSERT INTO numbers VALUES(877);
INSERT INTO numbers VALUES(878);
INSERT INTO numbers VALUES(879);
INSERT INTO numbers VALUES(880);
INSERT INTO numbers VALUES(881);
INSERT INTO numbers VALUES(882);
INSERT INTO numbers VALUES(883);
INSERT INTO numbers VALUES(884);
INSERT INTO numbers VALUES(885);
INSERT INTO numbers VALUES(886);
INSERT INTO numbers VALUES(887);
INSERT INTO numbers VALUES(888);
INSERT INTO numbers VALUES(889);
INSERT INTO numbers VALUES(890);
INSERT INTO numbers VALUES(891);
INSERT INTO numbers VALUES(892);
INSERT INTO numbers VALUES(893);
INSERT INTO numbers VALUES(894);
INSERT INTO numbers VALUES(895);
INSERT INTO numbers VALUES(896);
INSERT INTO numbers VALUES(897);
INSERT INTO numbers VALUES(898);
INSERT INTO numbers VALUES(899);
INSERT INTO numbers VALUES(900);
INSERT INTO numbers VALUES(901);
INSERT INTO numbers VALUES(902);
INSERT INTO numbers VALUES(903);
INSERT INTO numbers VALUES(904);
INSERT INTO numbers VALUES(905);
INSERT INTO numbers VALUES(906);
INSERT INTO numbers VALUES(907);
INSERT INTO numbers VALUES(908);
INSERT INTO numbers VALUES(909);
INSERT INTO numbers VALUES(910);
INSERT INTO numbers VALUES(911);
INSERT INTO numbers VALUES(912);
INSERT INTO numbers VALUES(913);
INSERT INTO numbers VALUES(914);
INSERT INTO numbers VALUES(915);
INSERT INTO numbers VALUES(916);
INSERT INTO numbers VALUES(917);
INSERT INTO numbers VALUES(918);
INSERT INTO numbers VALUES(919);
INSERT INTO numbers VALUES(920);
INSERT INTO numbers VALUES(921);
INSERT INTO numbers VALUES(922);
INSERT INTO numbers VALUES(923);
INSERT INTO numbers VALUES(924);
INSERT INTO numbers VALUES(925);
INSERT INTO numbers VALUES(926);
INSERT INTO numbers VALUES(927);
INSERT INTO numbers VALUES(928);
INSERT INTO numbers VALUES(929);
INSERT INTO numbers VALUES(930);
INSERT INTO numbers VALUES(931);
INSERT INTO numbers VALUES(932);
INSERT INTO numbers VALUES(933);
INSERT INTO numbers VALUES(934);
INSERT INTO numbers VALUES(935);
INSERT INTO numbers VALUES(936);
INSERT INTO numbers VALUES(937);
INSERT INTO numbers VALUES(938);
INSERT INTO numbers VALUES(939);
INSERT INTO numbers VALUES(940);
INSERT INTO numbers VALUES(941);
INSERT INTO numbers VALUES(942);
INSERT INTO numbers VALUES(943);
INSERT INTO numbers VALUES(944);
INSERT INTO numbers VALUES(945);
INSERT INTO numbers VALUES(946);
INSERT INTO numbers VALUES(947);
INSERT INTO numbers VALUES(948);
INSERT INTO numbers VALUES(949);
INSERT INTO numbers VALUES(950);
INSERT INTO numbers VALUES(951);
INSERT INTO numbers VALUES(952);
INSERT INTO numbers VALUES(953);
INSERT INTO numbers VALUES(954);
INSERT INTO numbers VALUES(955);
INSERT INTO numbers VALUES(956);
INSERT INTO numbers VALUES(957);
INSERT INTO numbers VALUES(958);
INSERT INTO numbers VALUES(959);
INSERT INTO numbers VALUES(960);
INSERT INTO numbers VALUES(961);
INSERT INTO numbers VALUES(962);
INSERT INTO numbers VALUES(963);
INSERT INTO numbers VALUES(964);
INSERT INTO numbers VALUES(965);
INSERT INTO numbers VALUES(966);
INSERT INTO numbers VALUES(967);
INSERT INTO numbers VALUES(968);
INSERT INTO numbers VALUES(969);
INSERT INTO numbers VALUES(970);
INSERT INTO numbers VALUES(971);
INSERT INTO numbers VALUES(972);
INSERT INTO numbers VALUES(973);
INSERT INTO numbers VALUES(974);
INSERT INTO numbers VALUES(975);
INSERT INTO numbers VALUES(976);
INSERT INTO numbers VALUES(977);
INSERT INTO numbers VALUES(978);
INSERT INTO numbers VALUES(979);
INSERT INTO numbers VALUES(980);
INSERT INTO numbers VALUES(981);
INSERT INTO numbers VALUES(982);
INSERT INTO numbers VALUES(983);
INSERT INTO numbers VALUES(984);
INSERT INTO numbers VALUES(985);
INSERT INTO numbers VALUES(986);
INSERT INTO numbers VALUES(987);
INSERT INTO numbers VALUES(988);
INSERT INTO numbers VALUES(989);
INSERT INTO numbers VALUES(990);
INSERT INTO numbers VALUES(991);
INSERT INTO numbers VALUES(992);
INSERT INTO numbers VALUES(993);
INSERT INTO numbers VALUES(994);
INSERT INTO numbers VALUES(995);
INSERT INTO numbers VALUES(996);
INSERT INTO numbers VALUES(997);
INSERT INTO numbers VALUES(998);
INSERT INTO numbers VALUES(999);
INSERT INTO numbers VALUES(1000);
INSERT INTO numbers VALUES(1001);
INSERT INTO numbers VALUES(1002);
INSERT INTO numbers VALUES(1003);
INSERT INTO numbers VALUES(1004);
INSERT INTO numbers VALUES(1005);
INSERT INTO numbers VALUES(1006);
INSERT INTO numbers VALUES(1007);
INSERT INTO numbers VALUES(1008);
INSERT INTO numbers VALUES(1009);
INSERT INTO numbers VALUES(1010);
INSERT INTO numbers VALUES(1011);
INSERT INTO numbers VALUES(1012);
INSERT INTO numbers VALUES(1013);
INSERT INTO numbers VALUES(1014);
INSERT INTO numbers VALUES(1015);
INSERT INTO numbers VALUES(1016);
INSERT INTO numbers VALUES(1017);
INSERT INTO numbers VALUES(1018);
INSERT INTO numbers VALUES(1019);
INSERT INTO numbers VALUES(1020);
INSERT INTO numbers VALUES(1021);
INSERT INTO numbers VALUES(1022);
INSERT INTO numbers VALUES(1023);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('wishes',0);
INSERT INTO sqlite_sequence VALUES('imports',2);
INSERT INTO sqlite_sequence VALUES('measures',2);
INSERT INTO sqlite_sequence VALUES('incidents',1);
INSERT INTO sqlite_sequence VALUES('events',2);
INSERT INTO sqlite_sequence VALUES('marks',1);
INSERT INTO sqlite_sequence VALUES('requests',1);
INSERT INTO sqlite_sequence VALUES('jobs',1);
INSERT INTO sqlite_sequence VALUES('runs',1);
CREATE INDEX node_set_members_by_node ON node_set_members (node);
CREATE INDEX jobs_by_finish ON jobs (finished);
CREATE INDEX jobs_by_request ON jobs (request) WHERE request IS NOT NULL;
CREATE INDEX jobs_in_spool ON jobs (id, spool_bytes) WHERE spool_bytes IS NOT NULL;
CREATE INDEX runs_by_job ON runs (job);
CREATE INDEX requests_open ON requests (id) WHERE ended IS NULL;
CREATE INDEX facts_by_time ON facts (time_us);
CREATE INDEX fact_changes_by_time ON facts (time_us) WHERE previous <> value;
CREATE VIEW fact_view AS
SELECT strftime('%Y-%m-%dT%H:%M:%SZ', time_us / 1000000, 'unixepoch') AS time,
       nodes.name AS node,
       facts.name AS fact,
       value,
       previous,
       nullif(stack, '') AS stack,
       nullif(check_name, '') AS check_name,
       nullif(variant, '') AS variant
FROM facts LEFT JOIN nodes ON nodes.id = node
WHERE previous IS NOT value;
CREATE INDEX incidents_by_state ON incidents (state);
CREATE INDEX events_by_incident ON events (incident, event);
CREATE INDEX deliveries_by_state ON deliveries (channel, state, time);
CREATE INDEX sample_blocks_in_order
ON sample_blocks (measure, day, layer, last_subject, last_us, id, subject);
CREATE INDEX findings_by_incident ON findings (incident);
CREATE INDEX findings_by_close ON findings (closed);
CREATE TRIGGER fact_added AFTER INSERT ON facts BEGIN
    UPDATE fact_stamps
    SET facts = facts + 1,
        hardware = hardware
                   + (substr(new.name, -4) IN ('rate', 'peed', 'idth', 'tate', 'link', 'path'));
END;
CREATE TRIGGER fact_removed AFTER DELETE ON facts BEGIN
    UPDATE fact_stamps SET facts = facts + 1, hardware = hardware + 1;
END;
CREATE TRIGGER counter_added AFTER INSERT ON counters BEGIN
    UPDATE fact_stamps SET hardware = hardware + 1;
END;
CREATE VIEW block_bytes AS
SELECT *,
       ifnull(length(subject_bits), 0) * 8 / count AS subject_width,
       ifnull(length(second_bits), 0) * 8 / count AS second_width,
       ifnull(length(peer_bits), 0) * 8 / count AS peer_width,
       ifnull(length(kind_bits), 0) * 8 / count AS kind_width,
       ifnull(length(import_bits), 0) * 8 / count AS import_width,
       ifnull(length(run_bits), 0) * 8 / count AS run_width,
       ifnull(length(median_bits), 0) * 8 / count AS median_width,
       ifnull(length(min_bits), 0) * 8 / count AS min_width,
       ifnull(length(p99_bits), 0) * 8 / count AS p99_width,
       ifnull(length(max_bits), 0) * 8 / count AS max_width,
       CAST(x'0102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f' ||
            x'202122232425262728292a2b2c2d2e2f303132333435363738393a3b3c3d3e3f' ||
            x'404142434445464748494a4b4c4d4e4f505152535455565758595a5b5c5d5e5f' ||
            x'606162636465666768696a6b6c6d6e6f707172737475767778797a7b7c7d7e7f' ||
            x'808182838485868788898a8b8c8d8e8f909192939495969798999a9b9c9d9e9f' ||
            x'a0a1a2a3a4a5a6a7a8a9aaabacadaeafb0b1b2b3b4b5b6b7b8b9babbbcbdbebf' ||
            x'c0c1c2c3c4c5c6c7c8c9cacbcccdcecfd0d1d2d3d4d5d6d7d8d9dadbdcdddedf' ||
            x'e0e1e2e3e4e5e6e7e8e9eaebecedeeeff0f1f2f3f4f5f6f7f8f9fafbfcfdfeff'
            AS BLOB) AS bytes
FROM sample_blocks CROSS JOIN numbers;
CREATE VIEW packed_samples AS
SELECT block, measure, day, median_divisor, min_divisor, p99_divisor, max_divisor,
       (SELECT subject + ifnull(sum(
                   instr(bytes, substr(subject_bits, i * subject_width / 8 + n + 1, 1))
                   << 8 * n - i * subject_width % 8) & ~(-1 << subject_width), 0)
        FROM block_bytes WHERE id = block AND n < (subject_width + 14) / 8) AS subject,
       (SELECT second + ifnull(sum(
                   instr(bytes, substr(second_bits, i * second_width / 8 + n + 1, 1))
                   << 8 * n - i * second_width % 8) & ~(-1 << second_width), 0)
        FROM block_bytes WHERE id = block AND n < (second_width + 14) / 8) AS second,
       (SELECT peer + ifnull(sum(
                   instr(bytes, substr(peer_bits, i * peer_width / 8 + n + 1, 1))
                   << 8 * n - i * peer_width % 8) & ~(-1 << peer_width), 0)
        FROM block_bytes WHERE id = block AND n < (peer_width + 14) / 8) AS peer,
       (SELECT kind + ifnull(sum(
                   instr(bytes, substr(kind_bits, i * kind_width / 8 + n + 1, 1))
                   << 8 * n - i * kind_width % 8) & ~(-1 << kind_width), 0)
        FROM block_bytes WHERE id = block AND n < (kind_width + 14) / 8) AS kind,
       (SELECT import + ifnull(sum(
                   instr(bytes, substr(import_bits, i * import_width / 8 + n + 1, 1))
                   << 8 * n - i * import_width % 8) & ~(-1 << import_width), 0)
        FROM block_bytes WHERE id = block AND n < (import_width + 14) / 8) AS import,
       (SELECT run + ifnull(sum(
                   instr(bytes, substr(run_bits, i * run_width / 8 + n + 1, 1))
                   << 8 * n - i * run_width % 8) & ~(-1 << run_width), 0)
        FROM block_bytes WHERE id = block AND n < (run_width + 14) / 8) AS run,
       (SELECT median + ifnull(sum(
                   instr(bytes, substr(median_bits, i * median_width / 8 + n + 1, 1))
                   << 8 * n - i * median_width % 8) & ~(-1 << median_width), 0)
        FROM block_bytes WHERE id = block AND n < (median_width + 14) / 8) AS median,
       (SELECT min + ifnull(sum(
                   instr(bytes, substr(min_bits, i * min_width / 8 + n + 1, 1))
                   << 8 * n - i * min_width % 8) & ~(-1 << min_width), 0)
        FROM block_bytes WHERE id = block AND n < (min_width + 14) / 8) AS min,
       (SELECT p99 + ifnull(sum(
                   instr(bytes, substr(p99_bits, i * p99_width / 8 + n + 1, 1))
                   << 8 * n - i * p99_width % 8) & ~(-1 << p99_width), 0)
        FROM block_bytes WHERE id = block AND n < (p99_width + 14) / 8) AS p99,
       (SELECT max + ifnull(sum(
                   instr(bytes, substr(max_bits, i * max_width / 8 + n + 1, 1))
                   << 8 * n - i * max_width % 8) & ~(-1 << max_width), 0)
        FROM block_bytes WHERE id = block AND n < (max_width + 14) / 8) AS max
FROM (SELECT id AS block, n AS i, measure, day,
             median_divisor, min_divisor, p99_divisor, max_divisor
      FROM sample_blocks CROSS JOIN numbers ON n < count
      WHERE layer = 0);
CREATE VIEW sample_view AS
SELECT strftime('%Y-%m-%dT%H:%M:%SZ', day * 86400 + second, 'unixepoch') AS time,
       day,
       check_name,
       metric,
       CAST(CASE WHEN NOT kind & 64 THEN median / median_divisor END AS REAL) AS value,
       unit,
       nullif(bytes, -1) AS bytes,
       (SELECT name FROM nodes WHERE id = subject) AS node,
       (SELECT name FROM nodes WHERE id = peer) AS peer,
       (SELECT group_concat(name) FROM node_set_members JOIN nodes ON id = node
        WHERE node_set = -subject) AS nodes,
       nullif(ranks, 0) AS ranks,
       nullif(threads, 0) AS threads,
       nullif(stack, '') AS stack,
       nullif(variant, '') AS variant,
       nullif(rail, '') AS rail,
       CASE WHEN import = 0 THEN run
            WHEN run < 0 THEN (SELECT printf('%s', substr(run_names, -packed_samples.run))
                               FROM sample_blocks WHERE id = block)
            ELSE CAST(nullif(run, 0) AS TEXT) END AS run,
       CASE kind >> 3 & 7 WHEN 0 THEN 'ok' WHEN 1 THEN 'timed_out' WHEN 2 THEN 'crashed'
                          WHEN 3 THEN 'corrupt' WHEN 4 THEN 'not_started' END AS outcome,
       CASE min(kind & 7, 3) WHEN 1 THEN 'same_node' WHEN 2 THEN 'same_switch'
                             WHEN 3 THEN 'across' END AS path,
       CAST(CASE WHEN NOT kind & 128 THEN min / min_divisor END AS REAL) AS min,
       CAST(CASE WHEN NOT kind & 256 THEN p99 / p99_divisor END AS REAL) AS p99,
       CAST(CASE WHEN NOT kind & 512 THEN max / max_divisor END AS REAL) AS max,
       nullif(import, 0) AS import,
       nullif(max((kind & 7) - 1, 0), 0) AS level
FROM measures CROSS JOIN packed_samples ON measure = measures.id;
COMMIT;
