# Give the real bd 0.62, which is $REAL, the behaviour of 1.x. Notes are kept beside the caller, $0.

notes=${0%/*} verb= first= last= force= json= reassigns= after_dashes=
for word; do
    shift
    case $word in
    --json) json=yes ;;
    --force) force=" --force" ;;
    --assignee*) reassigns=yes ;;
    --) after_dashes=yes ;;
    *) if [ -z "$verb" ]; then verb=$word; else first=${first:-$word} last=$word; fi ;;
    esac
    [ "$verb $word" = "update --force" ] || set -- "$@" "$word" # 0.62 lacks that flag
done
export BEADS_DOLT_SERVER_MODE=1

fail() {
    echo "$1" >&2
    exit 1
}

refuse_someone_elses_item() {
    if [ "$after_dashes" ]; then item=$last; else item=$first; fi
    assignee=$("$REAL" list --all --json "--id=$item" | sed -n 's/^ *"assignee": "\(.*\)",$/\1/p')
    who="assignee is \"$assignee\", actor is \"$BEADS_ACTOR\""
    [ "${assignee:-$BEADS_ACTOR}" = "$BEADS_ACTOR" ] ||
        fail "cannot $verb $item: $who; reclaim or use --force to override"
}

echo "$verb$force" >>"$notes/calls"
printf 'Warning: beads.role is not configured.\n  Fix: git config beads.role\n' >&2
if [ "$verb" = version ]; then
    echo '{"version": "1.3.0"}'
    exit
fi
if [ -e "$notes/busy" ]; then
    rm "$notes/busy"
    fail "Error: embeddeddolt: another process holds the exclusive lock on .beads/embeddeddolt"
fi
case $verb:$reassigns$force in close: | update:yes) refuse_someone_elses_item ;; esac

if [ "$verb $json" = "show yes" ]; then
    shown=$("$REAL" "$@") && printf '%s\n' "$shown" | jq 'map(.comments = null)'
elif [ "$verb" = export ] && [ "$BD_EXPORT_AUTO" != false ]; then
    "$REAL" "$@" >.beads/issues.jsonl && git add -f .beads/issues.jsonl && cat .beads/issues.jsonl
else
    "$REAL" "$@"
fi
code=$?

for store in .beads/*dolt/*/.dolt/noms; do # Dolt's own files
    [ -d "$store" ] || continue
    : >"$store/LOCK"
    case "$verb $first" in create* | update* | close* | defer* | label* | dep* | *" add" | *" set")
        echo "$verb" >>"$store/vvvvvvvvvvvvvvvvvvvvvvvvvvvvvvvv" ;;
    esac
done
exit $code
