package dev.sluice.agent.launch;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sluice.agent.device.Gpu;
import dev.sluice.agent.device.Layout;
import dev.sluice.config.Limits;
import dev.sluice.schema.Task;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.commons.io.FilenameUtils;

/**
 * Makes a worker's environment.
 *
 * @param passed those of the agent's own variables that workers get too
 * @param legacy whether to give the variables of release 0.1.0
 * @param mps the directory of the MPS daemon's pipes, if shares are to go through it
 */
public record Variables(Map<String, String> passed, boolean legacy, Optional<Path> mps) {

  /** Those of {@code all} whose names match one of the patterns, in which * is any text. */
  public static Map<String, String> select(List<String> patterns, Map<String, String> all) {
    for (String pattern : patterns) {
      Limits.check(
          pattern.matches("[\\w*]+"),
          "--pass-env: write '" + pattern + "' like CUDA_HOME or NCCL_*");
    }
    Map<String, String> selected = new TreeMap<>(all);
    selected
        .keySet()
        .removeIf(name -> patterns.stream().noneMatch(p -> FilenameUtils.wildcardMatch(name, p)));
    return selected;
  }

  /** Without its daemon CUDA ignores the limits, and says nothing. */
  Optional<String> warning() {
    return mps.filter(pipes -> !Files.exists(pipes.resolve("control")))
        .map(pipes -> "shares are not enforced: no MPS daemon listens in " + pipes);
  }

  /**
   * As {@code NAME=VALUE}. The job may override the first few, but not where and on what it runs.
   *
   * @param confined whether the worker can open no GPU but its own, which CUDA then counts from 0
   */
  List<String> of(
      Task task,
      Map<String, String> defaults,
      Map<String, String> facts,
      Layout layout,
      boolean confined) {
    Map<String, String> variables = new TreeMap<>(defaults);
    variables.put("PYTHONUNBUFFERED", "1");
    variables.putAll(passed);
    // Lightning takes LOCAL_RANK to mean that someone else starts a process for each device.
    if (legacy || task.getDevices().size() <= 1) {
      variables.put("LOCAL_RANK", "0");
    }
    if (!legacy) {
      variables.put("NODE_RANK", Integer.toString(task.getRank()));
    }
    variables.putAll(task.getLaunch().getEnvironment());
    facts.forEach((key, value) -> variables.put("SLUICE_" + key.toUpperCase(Locale.ROOT), value));
    for (String key : List.of("rank", "world_size", "master_addr", "master_port")) {
      variables.put(key.toUpperCase(Locale.ROOT), requireNonNull(facts.get(key)));
    }
    variables.put("SLUICE_DEVICES", uuids(task));
    variables.putAll(cuda(task, layout, confined));
    return variables.entrySet().stream().map(e -> e.getKey() + "=" + e.getValue()).toList();
  }

  static String uuids(Task task) {
    return task.getDevices().stream().map(Gpu::cudaName).collect(joining(","));
  }

  /** Numbers, since vLLM and DeepSpeed read nothing else; but UUIDs wherever a number could err. */
  private Map<String, String> cuda(Task task, Layout layout, boolean confined) {
    Map<String, String> variables = new TreeMap<>(Map.of("CUDA_VISIBLE_DEVICES", uuids(task)));
    List<String> devices = task.getDevices();
    Optional<Share> share = Share.of(task, layout);
    if (mps.isPresent() && share.isPresent()) {
      // The daemon numbers the devices in its own way.
      variables.put("CUDA_MPS_PIPE_DIRECTORY", mps.get().toString());
      variables.put(
          "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", Integer.toString((share.get().milli() + 9) / 10));
      if (share.get().memoryMib() > 0) {
        variables.put("CUDA_MPS_PINNED_DEVICE_MEM_LIMIT", "0=" + share.get().memoryMib() + "M");
      }
    } else if (!legacy
        && !devices.isEmpty()
        && devices.stream().allMatch(Gpu::isWhole)
        && (confined || layout.indexes().keySet().containsAll(devices))) {
      variables.put("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
      variables.put(
          "CUDA_VISIBLE_DEVICES",
          IntStream.range(0, devices.size())
              .mapToObj(
                  i -> "" + (confined ? Integer.valueOf(i) : layout.indexes().get(devices.get(i))))
              .collect(joining(",")));
    }
    return variables;
  }
}
