# Stays with one worker process, so that its input, output and exit code outlive the agent.
# Runs in the directory of that run. Its one argument is there for later agents to know it by.
set -Cf

# Whoever creates this file first decides whether the run happens.
read -r self </proc/$$/stat && echo "$self" >keeper || exit

# Sets "$@" to the command, and log, piece, held_bytes, piece_bytes, cgroup, cleanup and copy. Every value is quoted.
. ./plan

feed() {
  [ -e ../feed ] && tail -n +1 -s 0.2 -f ../feed | sed -u '/^end/Q'
}

# Appends to the log piece by piece, and keeps the first piece and the last two.
store() {
  umask 027
  while :; do
    file=$log
    [ "$piece" = 0 ] || file=$log.$piece
    room=$((piece_bytes - ${held_bytes:-$(stat -c %s "$file" 2>/dev/null || echo 0)}))
    held_bytes=
    if [ "$room" -le 0 ]; then
      piece=$((piece + 1))
      [ "$piece" -lt 3 ] || rm -f "$log.$((piece - 2))"
    elif said=$(dd bs=64K count="$room" iflag=count_bytes 2>&1 >>"$file"); then
      # dd counts its reads as WHOLE+PARTIAL. It makes fewer than it may only if its input has ended.
      reads=${said%% records in*}
      [ $((${reads##*[!0-9+]})) -ge $(((room + 65535) / 65536)) ] || return
    else
      # The disk is full, or the directory gone. The worker must not wait, so a second is dropped.
      timeout --foreground 1 cat >/dev/null
      [ $? = 124 ] || return
    fi
  done
}

# The log is behind a pipe because `>/dev/stderr` would truncate a file.
feed | {
  chmod a+rw /proc/self/fd/0 /proc/self/fd/1
  (
    # Within a fence, the kernel is to kill the worker for memory rather than its keeper.
    [ -z "$cgroup" ] || echo 500 >|/proc/self/oom_score_adj
    read -r self </proc/self/stat && echo "$self" >leader && cd / && exec setsid "$@" 2>&1
  )
  code=$?
  # The cgroup goes when the keeper does.
  [ -z "$cgroup" ] || (cd "$cgroup" && grep -Hs '' memory.events memory.max memory.peak) >memory
  # Over a block that the file already has, which works on a full disk.
  echo $code 1<>exit
  [ -e ../feed ] && echo end >>../feed
  $cleanup >/dev/null
} | if [ -n "$copy" ]; then eval "$copy" | store; else store; fi
