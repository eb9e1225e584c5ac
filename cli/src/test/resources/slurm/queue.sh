code sinfo
code sinfo -N -o '%N %P %D %t %G'
code sinfo -o %P
code scontrol show hostnames 'a[08-10,3],b'
code scontrol show hostlist a08,a09,a10,b
scontrol show config | grep -oE '^(MinJobAge|MaxArraySize) +=' | sort

id=$(sbatch -H -a 0-5%2 -J a-long-name -t 1-2 --wrap 'echo $SLURM_ARRAY_JOB_ID $(env | grep ^SLURM_ARRAY_TASK_ | sort)' | tee said | cut -d' ' -f4)
plain <said
squeue -j "$id" -o '%i|%.5j|%6u|%P|%t|%T|%M|%l|%D|%R|%N' | sed "s/|$(id -un | cut -c-6) */|USER/" | plain
squeue | head -1
scancel "${id}_[1-3]" "${id}_5"
await '[ $(squeue -h -r --me -n a-long-name | wc -l) = 2 ]'
squeue -h -r --me -n a-long-name -o '%i %t' | plain
code scontrol release "$id"
await '[ -z "$(squeue -h -j $id)" ]'
grep . "slurm-${id}_"* | plain

for limit in 5 1:30 1:02:03 2-3:4 2-3:4:5 0; do sbatch -H -J "$limit" -t "$limit" --wrap true >/dev/null; done
squeue -h -t PD -o '%j %l' | LC_ALL=C sort
code scancel -u "$(id -un)"
code scancel 999999
code squeue -j 999999

id=$(sbatch --parsable -H -J first --wrap 'exit 3')
never=$(sbatch --parsable -d "afterok:$id" --wrap true)
sbatch -d "afternotok:$id" --wrap 'echo notok >>order' >/dev/null
sbatch -J first -d singleton --wrap 'echo singleton >>order' >/dev/null
scontrol release "$id"
await '[ $(wc -l <order) = 2 ] && squeue -j $never -o %R | grep -q Never'
sort order
squeue -h -j "$never" -o '%t %R'
scontrol show job "$id" | grep -oE '\b(JobName|JobState|ExitCode|Partition)=\S+'
scancel "$never"
