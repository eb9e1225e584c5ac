package dev.sluice.slurm;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.config.BadInputException;
import dev.sluice.config.Limits;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.math.NumberUtils;
import org.jspecify.annotations.Nullable;

/**
 * How a job's tasks and GPUs lie on its nodes. Each node is one worker, as large as the fullest
 * needs.
 *
 * @param tasks for each node
 * @param gpus of each node
 */
record Geometry(List<Integer> tasks, int gpus, int cpus, int memoryMib) {
  /** The size of a node. */
  record Size(int gpus, int cpus, int memoryMib) {}

  private record Gpus(String type, int count) {
    static Gpus of(String option, String text) {
      Matcher parts = GPUS.matcher(text);
      Limits.check(
          parts.matches(),
          "Invalid generic resource (gres) specification '"
              + text
              + "' for --"
              + option
              + "; Sluice takes GPUs of one type");
      return new Gpus(requireNonNullElse(parts.group(1), ""), NumberUtils.toInt(parts.group(2), 1));
    }
  }

  private static final Pattern GPUS = Pattern.compile("(?:(?!\\d+$)([^:,]+):?)?(\\d{1,5})?");
  private static final Pattern SIZE = Pattern.compile("(?i)(\\d{1,9})(?:([KMGT])(?:i?B)?)?");

  /** As it was asked for; empty for any. */
  static String gpuType(Options.Given given) {
    List<String> types =
        Stream.of("gres", "gpus-per-node", "gpus-per-task", "gpus")
            .map(option -> gpus(given, option).type)
            .filter(type -> !type.isEmpty())
            .distinct()
            .toList();
    Limits.check(
        types.size() <= 1, "Sluice takes GPUs of one type, not " + String.join(" and ", types));
    return types.isEmpty() ? "" : types.get(0);
  }

  /**
   * @param sizes of the nodes that would do; asked for only if the options leave the number of
   *     nodes open, or want them whole
   */
  static Geometry of(Options.Given given, Supplier<List<Size>> sizes) {
    int named = Hostlist.expand(given.text("nodelist", "")).size();
    int nodes = given.has("nodes") ? nodes(given.text("nodes", "")) : named;
    Limits.check(
        named == 0 || nodes == named, "--nodelist must name as many nodes as --nodes asks for");
    int tasks = given.count("ntasks");
    int perNode = given.count("ntasks-per-node");
    if (nodes == 0 && tasks > 0 && perNode > 0) {
      nodes = (tasks + perNode - 1) / perNode;
    }
    if (nodes == 0 && (tasks > 1 || gpus(given, "gpus").count > 1)) {
      nodes = fewestNodes(given, sizes.get());
    }
    Geometry geometry = on(given, Math.max(1, tasks > 0 ? Math.min(nodes, tasks) : nodes));
    if (geometry == null) {
      throw new BadInputException(
          "--gpus cannot be split evenly over the nodes; give --gpus-per-node");
    }
    if (!given.has("exclusive")) {
      return geometry;
    }
    // All of the largest node is more than any other has to spare.
    Size whole =
        sizes.get().stream()
            .max(Comparator.comparingInt(Size::gpus).thenComparingInt(Size::cpus))
            .orElseThrow(
                () ->
                    new BadInputException(
                        "--exclusive: Requested node configuration is not available"));
    return new Geometry(
        geometry.tasks,
        Math.max(geometry.gpus, whole.gpus),
        Math.max(geometry.cpus, whole.cpus),
        geometry.memoryMib);
  }

  /** Of a range, the least. */
  static int nodes(String text) {
    int nodes =
        Options.count(
            "--nodes", text.matches("\\d+-\\d+") ? StringUtils.substringBefore(text, "-") : text);
    Limits.range("--nodes", nodes, 1, Limits.WORKERS_PER_JOB);
    return nodes;
  }

  /** As evenly as they go, the fuller nodes first. */
  static List<Integer> spread(int tasks, int nodes) {
    return IntStream.range(0, nodes)
        .mapToObj(node -> tasks / nodes + (node < tasks % nodes ? 1 : 0))
        .toList();
  }

  /** 2, 2 and 1 are {@code 2(x2),1}. */
  static String counted(List<Integer> counts) {
    StringJoiner text = new StringJoiner(",");
    for (int from = 0, to = 0; from < counts.size(); from = to) {
      while (to < counts.size() && counts.get(to).equals(counts.get(from))) {
        to++;
      }
      text.add(counts.get(from) + (to - from > 1 ? "(x" + (to - from) + ")" : ""));
    }
    return text.toString();
  }

  static int gpusPerTask(Options.Given given) {
    return gpus(given, "gpus-per-task").count;
  }

  static int mib(Options.Given given, String option) {
    Matcher parts = SIZE.matcher(given.text(option, "0"));
    Limits.check(
        parts.matches(),
        "Invalid --"
            + option
            + " specification '"
            + given.text(option, "")
            + "'; write it like 1500M or 4G");
    double mib =
        Math.scalb(
            Double.parseDouble(parts.group(1)),
            10
                * ("KMGT".indexOf(requireNonNullElse(parts.group(2), "M").toUpperCase(Locale.ROOT))
                    - 1));
    return (int) Math.ceil(mib);
  }

  static void checkMemory(Options.Given... together) {
    Limits.check(
        Options.MEMORY.stream()
                .filter(way -> Stream.of(together).anyMatch(given -> given.has(way)))
                .count()
            <= 1,
        "--mem, --mem-per-cpu, and --mem-per-gpu are mutually exclusive.");
  }

  int allTasks() {
    return tasks.stream().mapToInt(Integer::intValue).sum();
  }

  /** One, if no number will do: the job is then told that it cannot fit. */
  private static int fewestNodes(Options.Given given, List<Size> sizes) {
    int most =
        Math.min(
            sizes.size(), given.has("ntasks") ? given.count("ntasks") : Limits.WORKERS_PER_JOB);
    for (int nodes = 1; nodes <= most; nodes++) {
      Geometry each = on(given, nodes);
      if (each != null
          && sizes.stream()
                  .filter(
                      size ->
                          size.gpus >= each.gpus
                              && size.cpus >= each.cpus
                              && size.memoryMib >= each.memoryMib)
                  .count()
              >= nodes) {
        return nodes;
      }
    }
    return 1;
  }

  /** Null if its GPUs do not divide among them. */
  private static @Nullable Geometry on(Options.Given given, int nodes) {
    int total = gpus(given, "gpus").count;
    int perTask = gpusPerTask(given);
    int perGpu = given.count("ntasks-per-gpu");
    int perNode = given.count("ntasks-per-node");
    if (total % nodes != 0) {
      return null;
    }
    int gpus =
        Math.max(
            total / nodes, Math.max(gpus(given, "gres").count, gpus(given, "gpus-per-node").count));
    long tasks =
        given.has("ntasks")
            ? given.count("ntasks")
            : (long) nodes
                * (perNode > 0
                    ? perNode
                    : Math.max(1, perTask > 0 ? gpus / perTask : (long) gpus * perGpu));
    Limits.range("the number of tasks", tasks, 1, 512L * nodes);
    List<Integer> spread = spread((int) tasks, nodes);
    int fullest = spread.get(0);
    Limits.check(
        perNode == 0 || fullest <= perNode,
        "--ntasks is more than --nodes times --ntasks-per-node");
    gpus = Math.max(gpus, perGpu > 0 ? (fullest + perGpu - 1) / perGpu : fullest * perTask);
    Limits.check(
        !given.has("cpus-per-task") || !given.has("cpus-per-gpu"),
        "--cpus-per-gpu is mutually exclusive with --cpus-per-task");
    long cpus =
        Math.max(
            (long) fullest * Math.max(1, given.count("cpus-per-task")),
            (long) gpus * given.count("cpus-per-gpu"));
    checkMemory(given);
    Limits.range("the number of CPUs for each node", cpus, 1, 16_000);
    long memoryMib =
        mib(given, "mem")
            + cpus * mib(given, "mem-per-cpu")
            + (long) gpus * mib(given, "mem-per-gpu");
    Limits.range("the memory for each node, in MiB,", memoryMib, 0, 1 << 30);
    return new Geometry(spread, gpus, (int) cpus, (int) memoryMib);
  }

  private static Gpus gpus(Options.Given given, String option) {
    String text = given.text(option, "0");
    if (!option.equals("gres") || !given.has(option)) {
      return Gpus.of(option, text);
    }
    Limits.check(
        text.matches("none|(gres[:/])?gpu(:.+)?"),
        "Invalid generic resource (gres) specification '" + text + "'; Sluice takes gpu[:TYPE]:N");
    return Gpus.of(option, text.equals("none") ? "0" : text.replaceFirst("^(gres[:/])?gpu:?", ""));
  }
}
