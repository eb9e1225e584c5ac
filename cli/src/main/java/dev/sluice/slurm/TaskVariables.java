package dev.sluice.slurm;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/** The environments of one step's tasks. */
record TaskVariables(
    Caller caller,
    Options.Given given,
    Description job,
    Allocation allocation,
    StepLayout layout,
    Path directory) {
  /**
   * Of the task of this rank, which is the {@code local}th on the step's {@code nodeRank}th node.
   */
  Map<String, String> of(List<Allocation.Member> members, int nodeRank, int rank, int local) {
    List<Integer> counts = layout.tasks().stream().filter(count -> count > 0).toList();
    Map<String, Object> slurm =
        new HashMap<>(
            Map.of(
                "PROCID",
                rank,
                "LOCALID",
                local,
                "NODEID",
                nodeRank,
                "STEP_NODELIST",
                Hostlist.compress(members.stream().map(Allocation.Member::node).toList()),
                "GTIDS",
                IntStream.range(0, counts.get(nodeRank))
                    .mapToObj(each -> Integer.toString(rank - local + each))
                    .collect(joining(","))));
    JobVariables.putAll(slurm, layout.id(), "STEP_ID", "STEPID");
    JobVariables.putAll(
        slurm,
        counts.stream().mapToInt(Integer::intValue).sum(),
        "NTASKS",
        "NPROCS",
        "STEP_NUM_TASKS");
    JobVariables.putAll(slurm, members.size(), "NNODES", "STEP_NUM_NODES");
    JobVariables.putAll(slurm, Geometry.counted(counts), "TASKS_PER_NODE", "STEP_TASKS_PER_NODE");
    JobVariables.putAll(
        slurm,
        allocation.members().get(0).variables().getOrDefault("SLUICE_MASTER_ADDR", ""),
        "LAUNCH_NODE_IPADDR",
        "SRUN_COMM_HOST");
    if (given.has("cpus-per-task")) {
      slurm.put("CPUS_PER_TASK", given.count("cpus-per-task"));
    }
    if (given.has("ntasks-per-node")) {
      slurm.put("NTASKS_PER_NODE", given.count("ntasks-per-node"));
    }
    Map<String, String> users =
        JobVariables.selected(
            caller.environment(),
            given.text("export", caller.environment().getOrDefault("SLURM_EXPORT_ENV", "ALL")));
    caller
        .environment()
        .forEach(
            (name, value) -> {
              if (name.startsWith("SLURM_") || name.startsWith("SLUICE_")) {
                users.putIfAbsent(name, value);
              }
            });
    Map<String, String> variables = JobVariables.on(members.get(nodeRank), users, slurm);
    if (!users.containsKey("PATH")) {
      variables.merge("PATH", job.bin(), (path, bin) -> bin + ":" + path);
    }
    variables.put("PWD", directory.toString());
    variables.computeIfPresent(
        "CUDA_VISIBLE_DEVICES",
        (name, devices) -> bound(devices, members.get(nodeRank).rank(), local));
    return variables;
  }

  /** A task sees all the job's GPUs on its node, unless they were asked for by the task. */
  private String bound(String devices, int node, int local) {
    StepLayout.Span own = StepLayout.ownGpus(job, given, local);
    return own.end() == 0
        ? devices
        : layout.gpus().get(node).subList(own.first(), own.end()).stream()
            .map(place -> StringUtils.split(devices, ',')[place])
            .collect(joining(","));
  }
}
