# The rest is the same in every job.
# shellcheck shell=bash disable=SC2154 # the first half of the script sets job_* and launch_*

now() { date +%s%6N; }
join() { local IFS=$1 && shift && echo "$*"; }

# The journal tells plumbline what ran and how it ended. The scheduler forgets; this file does not.
record() { join $'\t' "$@" >>"$job_folder/journal"; }

# Exports each NAME=VALUE that is not set already.
default() {
    local setting
    for setting; do
        [[ -v ${setting%%=*} ]] || export "${setting?}"
    done
}

# Ends whatever was started with this mark, even if it has left its session.
end_processes() {
    local signal pids
    for signal in TERM 0 0 0 0 0 0 0 0 0 KILL KILL; do
        pids=$(grep -lsz "^PLUMBLINE_RUN=$1\$" /proc/[0-9]*/environ) || [[ $pids ]] || return 0
        # shellcheck disable=SC2086
        kill -$signal ${pids//[!0-9$'\n']/} 2>/dev/null
        sleep 0.1
    done
}

clean_up() {
    trap '' TERM INT HUP
    end_processes "$job_token\..*"
    rm -rf "$job_scratch"
}

# Physical cores, less any that an affinity mask or a container's quota takes away.
usable_cores() {
    local quota period
    {
        env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc # it obeys these, and PBS sets the first
        lscpu --parse=CORE,SOCKET | sort -u | grep -vc '^#'
        read -r quota period </sys/fs/cgroup/cpu.max && [[ $quota != max ]] &&
            echo $(((quota + period - 1) / period))
    } 2>/dev/null | grep '^[1-9]' | sort -n | head -n 1
}

# A service's soft limit is 1,024 descriptors, and a launcher needs about four for each rank. Far
# more than this slows down the programs that close them all.
raise_descriptor_limit() {
    (($(ulimit -Sn) >= 65536)) || ulimit -Sn 65536 2>/dev/null || ulimit -Sn hard
}

# Prints each node beside its name in PBS's node file, which lists hosts in the order asked for.
hosts_in_node_file() {
    printf '%s\n' "${job_nodes[@]}" | awk -F . '
        NR == FNR { if (!seen[$0]++) by_place[++count] = by_name[$1] = $0; next }
        { print $0, ($1 in by_name) ? by_name[$1] : by_place[FNR] }' "$PBS_NODEFILE" -
}

# Batch shells lack this function until the profile has been read. OpenHPC's leaves it out when
# it sees that it is in a job, whose shell it expects to have inherited it.
type module &>/dev/null || module() {
    local path=$PATH
    unset -f module
    # shellcheck source=/dev/null
    SLURM_NODELIST='' PBS_NODEFILE='' . /etc/profile &>/dev/null
    PATH=$path:$PATH
    module "$@"
}

# Applies what the stack, or else its family, has under this name: with `export` or `default`.
apply() { recipe "stack $stack_name: $1" "$2" || recipe "$stack_family: $1" "$2"; }

# Runs the stack's own lines in this shell, which dies if one fails or they hang.
set_up_stack() {
    local stack_shell=$BASHPID stack_watchdog
    exec {stack_watchdog}> >(read -rt 120 || (($? < 128)) || {
        echo "no answer in 120 s" && kill -KILL $stack_shell
    })
    cd "$job_home" 2>/dev/null || true
    trap '[[ ${BASH_SOURCE[0]} != "$0" ]] || exit 1' ERR
    eval "$stack_setup"$'\n:'
    trap - ERR
    set +eu +o pipefail
    echo >&$stack_watchdog
    exec {stack_watchdog}>&-

    PATH+=:$job_system_mpi
    recipe "stack $stack_name: env" export
    [[ $stack_family ]] || stack_family=$(timeout -k 2 30 "$stack_probe" --identify 2>/dev/null)
    [[ $stack_family ]] || stack_family=unknown
    recipe "$stack_family: env" default
    [[ ! $job_is_lone ]] || type ssh &>/dev/null || apply no-ssh default
    apply launch
}

# with_stack NAME PROBE FAMILY SETUP LAUNCHES: if the set-up fails, no launch starts.
with_stack() {
    local stack_name=$1 stack_probe=$2 stack_family=$3 stack_setup=$4 stack_launches=$5
    local stack_log=$job_folder/$5.setup stack_launcher obstacle
    shift 5
    (
        set_up_stack >"$stack_log" 2>&1
        rm -f "$stack_log"
        [[ $job_is_local ]] || count_remote_cores
        $stack_launches
    )
    if [[ -e $stack_log ]]; then
        obstacle="the set-up lines of stack $stack_name failed: $(tail -n 3 "$stack_log")"
        ($stack_launches)
    fi
}

# The host that runs this script may be nothing like the nodes.
count_remote_cores() {
    local cores
    cores=$(
        describe_launch cores 1 "${job_nodes[0]}"
        launcher timeout --foreground -k 2 20 -- bash -c "$(declare -f usable_cores)
            echo cores \$(usable_cores)" 2>/dev/null | sed -n 's/^cores //p'
    )
    [[ ! $cores =~ ^[0-9]+$ ]] || job_cores=$cores
}

# Turns on something that each MPI spells its own way.
feature() {
    apply "$1" export || [[ $obstacle ]] ||
        obstacle="stack $stack_name (family $stack_family) has no setting for the feature $1"
}

# describe_launch NAME RANKS_PER_NODE NODE...: exports what launch lines and commands may use.
describe_launch() {
    local per_node=$2 name hosts=()
    export PLUMBLINE_RUN=$job_token.$1 PLUMBLINE_SCRATCH=$job_scratch/$1
    shift 2
    [[ $per_node != cores ]] || per_node=$(($# * job_cores > 1 ? job_cores : 2))
    PLUMBLINE_NODES=$(join , "$@")
    for name; do hosts+=("${job_hosts[$name]:-$name}"); done
    [[ ! $job_launches_by_host ]] || set -- "${hosts[@]}"
    [[ ! $job_is_lone ]] || set -- localhost
    PLUMBLINE_HOSTS=$(join , "$@") PLUMBLINE_SLOTS=$(join , "${@/%/:$per_node}")
    export PLUMBLINE_NODES PLUMBLINE_HOSTS PLUMBLINE_SLOTS PLUMBLINE_NODE_COUNT=$#
    export PLUMBLINE_RANKS=$(($# * per_node)) PLUMBLINE_RANKS_PER_NODE=$per_node
    export PLUMBLINE_CHECK=$launch_check PLUMBLINE_STACK=$stack_name PLUMBLINE_PROBE=$stack_probe
    export PLUMBLINE_VARIANT=$launch_variant
    ((per_node <= job_cores)) || apply crowded default

    # Open MPI passes on only the variables that it is told to.
    local exports='-x PATH'
    for name in $(compgen -e); do
        [[ ${!name} == "${job_environment[$name]-}" && $name != LD_LIBRARY_PATH ]] ||
            [[ $name =~ ^(OMPI_.*|PATH|PWD|OLDPWD|_)$ ]] || exports+=" -x $name"
    done
    export PLUMBLINE_EXPORTS=$exports
    mkdir -p "$PLUMBLINE_SCRATCH"
    [[ ! $job_is_lone ]] || export TMPDIR=$PLUMBLINE_SCRATCH
}

# launcher TIMEOUT... -- PROGRAM...: replaces this shell with the stack's launch line.
launcher() {
    local deadline=()
    while [[ $1 != -- ]]; do deadline+=("$1") && shift; done
    shift
    eval "exec \"\${deadline[@]}\" env $stack_launcher \"\$@\""
}

# The two kinds of launch. Without --foreground, ranks outlive the kill.
probe() {
    local node names=()
    for node in ${PLUMBLINE_NODES//,/ }; do names+=("$node${job_hosts[$node]:+=${job_hosts[$node]}}"); done
    [[ ! $job_is_lone ]] || apply lone-host default
    cd / || exit
    launcher timeout --foreground -k 5 "$launch_limit" -- "$stack_probe" "$@" \
        --nodes "$(join , "${names[@]}")" \
        --expect-ranks "$PLUMBLINE_RANKS" --expect-hosts "$PLUMBLINE_NODE_COUNT"
}

site_command() {
    cd "$job_home" 2>/dev/null || cd "$job_folder" || exit
    exec timeout --foreground -k 5 "$launch_limit" bash -c "$1"
}

# Keeps the first so many KiB and the last 64.
bounded() { head -c "$1"K && tail -c 64K; }

# Gives the launch a process group, and leaves nothing of it behind to hold the output open.
supervised() {
    local mark=$PLUMBLINE_RUN status
    set -m
    "${launch_program[@]}" </dev/null &
    set +m
    unset PLUMBLINE_RUN
    wait $! 2>/dev/null
    status=$?
    end_processes "$mark"
    kill -KILL -- -$! 2>/dev/null
    return $status
}

# run NAME NODE...: one launch, with its output in NAME.out and NAME.err.
run() (
    local name=$1 files=$job_folder/$1 started status
    shift
    describe_launch "$name" "$launch_ranks" "$@"
    export -n PLUMBLINE_RUN # the mark is for the launch alone
    if [[ ! $obstacle && ${launch_program[0]} == probe && ! -x $stack_probe ]]; then
        obstacle="the probe of stack $stack_name, $stack_probe, is not a program on $HOSTNAME"
    fi
    started=$(now)
    if [[ $obstacle ]]; then
        echo "$obstacle" >"$files.err"
        status=obstacle
    else
        set -o pipefail
        { PLUMBLINE_RUN=$PLUMBLINE_RUN supervised 2>&1 >&3 3>&- | bounded 256 >"$files.err"; } 3>&1 |
            bounded $((4096 + 256 * $#)) >"$files.out"
        status=$?
    fi
    record run "$name" "$started" "$(now)" "$launch_limit" $status "$PLUMBLINE_RANKS" \
        "$PLUMBLINE_NODES" "$launch_check" "$stack_name" "$launch_variant"
    rm -rf "$PLUMBLINE_SCRATCH"
    [[ $status =~ ^(0|126|127|obstacle)$ ]] # fails if it started, and then hung or died
)

# split NAME NODE...: one node can sink a launch of many, so they are launched again in pairs, with
# other partners in each round. The last stays put while the rest move round a circle.
split() {
    local name=$1 launch_limit=$launch_split_limit round seat pair launches
    shift
    local nodes=("$@") circle=$(($# - 1 + $# % 2)) launch_program=("${launch_program[@]}" --rounds 1)
    for seat in "${!launch_program[@]}"; do # the planner's pairs give way to these
        [[ ${launch_program[seat]-} != --pairs ]] || unset "launch_program[seat]" "launch_program[seat + 1]"
    done
    launch_program=("${launch_program[@]}")
    for ((round = 0; round < launch_split_rounds && round < circle; round++)); do
        launches=()
        for ((seat = 0; 2 * seat < circle; seat++)); do
            pair=($(((round + seat) % circle)) $((seat ? (round + circle - seat) % circle : circle)))
            ((pair[1] < $#)) || continue
            run "$name.$round.$seat" "${nodes[pair[0]]}" "${nodes[pair[1]]}" &
            launches+=($!)
        done
        wait "${launches[@]}"
    done
}

# run_or_split NAME NODE...
run_or_split() { run "$@" || [[ ! $launch_split_limit ]] || split "$@"; }

# on COUNT PER_LAUNCH PROGRAM...: covers the job's first COUNT nodes with launches side by side.
on() {
    local nodes=("${job_nodes[@]:0:$1}") size=$2 first launches=()
    shift 2
    local launch_program=("$@")
    ((size <= ${#nodes[@]})) || size=${#nodes[@]}
    for ((first = 0; first + size <= ${#nodes[@]}; first += size)); do
        run_or_split "$launch_number.$first" "${nodes[@]:first:size}" &
        launches+=($!)
    done
    wait "${launches[@]}"
    ((first == ${#nodes[@]})) || run_or_split "$launch_number.$first" "${nodes[@]: -size}"
}

# Gives a site's command other partners.
shuffle_nodes() {
    local i j node
    RANDOM=$1
    for ((i = ${#job_nodes[@]} - 1; i > 0; i--)); do
        j=$((RANDOM % (i + 1))) node=${job_nodes[i]}
        job_nodes[i]=${job_nodes[j]} job_nodes[j]=$node
    done
}

main() {
    local name host
    if ! (set -o noclobber && : >"$job_folder/journal"); then
        echo "This job has run already, or $HOSTNAME cannot write to $job_folder." >&2
        exit 1
    fi
    mapfile -t job_nodes < <(print_nodes | awk 'NF && !seen[$0]++')
    record start "$(now)" "$(join , "${job_nodes[@]}")"
    if ((${#job_nodes[@]} == 0)); then
        echo "The scheduler did not name this job's nodes." >&2
        exit 1
    fi

    declare -gA job_hosts # of the nodes whose host has another name, as in a cloud
    while read -r name host; do
        [[ $name == "$host" ]] || job_hosts[$name]=$host
    done < <(print_hosts)

    job_cores=$(usable_cores)
    declare -gA job_environment
    for name in $(compgen -e); do job_environment[$name]=${!name}; done
    job_scratch=$(mktemp -d --tmpdir plumbline.XXXXXX) || exit
    trap 'clean_up; exit 143' TERM INT HUP
    ulimit -Sc 0
    raise_descriptor_limit
    measure
    rm -rf "$job_scratch"
    record end "$(now)"
}

main
