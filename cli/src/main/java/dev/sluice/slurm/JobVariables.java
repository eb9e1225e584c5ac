package dev.sluice.slurm;

import dev.sluice.agent.host.Proc;
import dev.sluice.config.Limits;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** The environment of a job's script, and what those of its tasks have in common with it. */
final class JobVariables {
  /** Launchers would take them for another launcher's. The port is the step servers'. */
  private static final List<String> OF_A_RANK =
      List.of("RANK", "WORLD_SIZE", "LOCAL_RANK", "NODE_RANK", "MASTER_PORT");

  private static final Pattern OF_A_NODE =
      Pattern.compile("SLUICE_.*|CUDA_VISIBLE_DEVICES|CUDA_DEVICE_ORDER|CUDA_MPS_.*");

  /** Variables that repeat an option. */
  private static final Map<String, String> ECHOES =
      Map.of(
          "ntasks-per-node",
          "NTASKS_PER_NODE",
          "ntasks-per-gpu",
          "NTASKS_PER_GPU",
          "cpus-per-task",
          "CPUS_PER_TASK",
          "cpus-per-gpu",
          "CPUS_PER_GPU",
          "gpus",
          "GPUS",
          "gpus-per-node",
          "GPUS_PER_NODE",
          "gpus-per-task",
          "GPUS_PER_TASK",
          "qos",
          "JOB_QOS",
          "dependency",
          "JOB_DEPENDENCY");

  private JobVariables() {}

  /** What a new job takes from its submitter, who may be another job. */
  static Map<String, String> exported(Caller caller, String export) {
    Map<String, String> own = new TreeMap<>(caller.environment());
    if (own.containsKey("SLUICE_WORKER")) {
      // In a Slurm job the user has set these, and in any other the agent.
      if (!own.containsKey(Allocation.VARIABLE)) {
        OF_A_RANK.forEach(own::remove);
      }
      own.keySet()
          .removeIf(
              name ->
                  name.startsWith("SLURM")
                      || name.equals("MASTER_ADDR")
                      || OF_A_NODE.matcher(name).matches());
    }
    Map<String, String> variables = selected(own, export);
    variables.putAll(caller.settings());
    return variables;
  }

  /** By {@code ALL}, {@code NONE}, {@code A,B=1} or {@code ALL,A=2}. */
  static Map<String, String> selected(Map<String, String> all, String export) {
    List<String> items =
        Directives.words(
            export
                .replaceAll("\\\\|[\\s#]", "\\\\$0")
                .replaceAll(",(?=(?:[^\"']|\"[^\"]*\"|'[^']*')*$)", " "));
    Map<String, String> variables =
        new TreeMap<>(items.stream().anyMatch("ALL"::equalsIgnoreCase) ? all : Map.of());
    for (String item : items) {
      Limits.check(!item.startsWith("="), "Invalid --export specification");
      if (item.contains("=")) {
        variables.put(
            StringUtils.substringBefore(item, "="), StringUtils.substringAfter(item, "="));
      } else if (all.containsKey(item)) {
        variables.put(item, all.get(item));
      }
    }
    return variables;
  }

  static Map<String, String> ofScript(Description job, Allocation allocation, Path attempt) {
    Options.Given given = job.given();
    Geometry geometry = job.geometry();
    int nodes = geometry.tasks().size();
    Map<String, Object> slurm = new TreeMap<>();
    putAll(slurm, allocation.job().raw(), "JOB_ID", "JOBID");
    putAll(slurm, Hostlist.compress(allocation.nodes()), "JOB_NODELIST", "NODELIST");
    putAll(slurm, nodes, "JOB_NUM_NODES", "NNODES");
    putAll(slurm, 0, "PROCID", "LOCALID", "NODEID", "GTIDS");
    slurm.putAll(
        Map.of(
            "JOB_NAME",
            job.name(),
            "JOB_PARTITION",
            job.partition(),
            "CLUSTER_NAME",
            Caller.CLUSTER,
            "SUBMIT_DIR",
            job.submitDirectory(),
            "SUBMIT_HOST",
            job.submitHost(),
            "JOB_USER",
            System.getProperty("user.name"),
            "JOB_UID",
            Proc.OWN_UID,
            "CPUS_ON_NODE",
            geometry.cpus(),
            "JOB_CPUS_PER_NODE",
            Geometry.counted(Collections.nCopies(nodes, geometry.cpus())),
            "TASKS_PER_NODE",
            Geometry.counted(geometry.tasks())));
    ECHOES.forEach(
        (option, name) -> {
          if (given.has(option)) {
            slurm.put(name, given.text(option, ""));
          }
        });
    Options.MEMORY.stream()
        .filter(given::has)
        .forEach(
            option ->
                slurm.put(
                    option.equals("mem")
                        ? "MEM_PER_NODE"
                        : option.toUpperCase(Locale.ROOT).replace('-', '_'),
                    Geometry.mib(given, option)));
    if (given.has("ntasks") || given.has("ntasks-per-node") || geometry.allTasks() > nodes) {
      putAll(slurm, geometry.allTasks(), "NTASKS", "NPROCS");
    }
    if (geometry.gpus() > 0) {
      slurm.put("GPUS_ON_NODE", geometry.gpus());
    }
    if (!job.account().isEmpty()) {
      slurm.put("JOB_ACCOUNT", job.account());
    }
    if (allocation.restarts() > 0) {
      slurm.put("RESTART_COUNT", allocation.restarts());
    }
    if (!given.text("export", "ALL").toUpperCase(Locale.ROOT).matches("(?s)(.*,)?ALL(,.*)?")) {
      slurm.put("EXPORT_ENV", given.text("export", ""));
    }
    List<Integer> indexes = job.indexes();
    if (!indexes.isEmpty()) {
      boolean regular =
          indexes.size() > 1
              && IntStream.range(1, indexes.size())
                      .map(i -> indexes.get(i) - indexes.get(i - 1))
                      .distinct()
                      .count()
                  == 1;
      slurm.putAll(
          Map.of(
              "ARRAY_JOB_ID",
              job.number(),
              "ARRAY_TASK_ID",
              allocation.job().index(),
              "ARRAY_TASK_COUNT",
              indexes.size(),
              "ARRAY_TASK_MIN",
              indexes.get(0),
              "ARRAY_TASK_MAX",
              indexes.get(indexes.size() - 1),
              "ARRAY_TASK_STEP",
              regular ? indexes.get(1) - indexes.get(0) : 1));
    }
    Map<String, String> variables = on(allocation.members().get(0), job.variables(), slurm);
    variables.merge("PATH", job.bin(), (path, bin) -> bin + ":" + path);
    variables.put("PWD", job.workingDirectory().toString());
    variables.putIfAbsent("TMPDIR", "/tmp");
    variables.put(Allocation.VARIABLE, attempt.toString());
    return variables;
  }

  /**
   * The user's variables go over the node's defaults, and under what says where and on what the
   * process runs.
   */
  static Map<String, String> on(
      Allocation.Member member, Map<String, String> users, Map<String, Object> slurm) {
    Map<String, String> variables = new TreeMap<>(member.variables());
    OF_A_RANK.forEach(variables::remove);
    variables.putAll(users);
    member
        .variables()
        .forEach(
            (name, value) -> {
              if (OF_A_NODE.matcher(name).matches()) {
                variables.put(name, value);
              }
            });
    variables.put("SLURMD_NODENAME", member.node());
    slurm.forEach((name, value) -> variables.put("SLURM_" + name, value.toString()));
    return variables;
  }

  static void putAll(Map<String, Object> slurm, Object value, String... names) {
    Stream.of(names).forEach(name -> slurm.put(name, value));
  }
}
