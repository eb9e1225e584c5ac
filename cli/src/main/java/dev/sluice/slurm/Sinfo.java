package dev.sluice.slurm;

import static java.util.stream.Collectors.joining;

import dev.sluice.config.Settings;
import dev.sluice.schema.NodeStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

final class Sinfo {
  /** Nodes that look alike in the format. */
  private record Row(String pool, boolean isDefault, boolean paused, List<NodeStatus> nodes) {
    String of(Function<NodeStatus, Object> value) {
      return nodes.isEmpty() ? "n/a" : value.apply(nodes.get(0)).toString();
    }
  }

  private static final String OPTIONS =
      """
    -N --Node               A row for each node.
    -p --partition=POOL...  Only these pools.
    -h --noheader           No headings.
    -o --format=FORMAT      The fields, such as "%P %N %t %G".
    -M --clusters=NAME      all, or sluice.
    """;

  private static final Map<String, String> LONG_STATES =
      Map.of("alloc", "allocated", "mix", "mixed", "drain", "drained", "drng", "draining");

  private Sinfo() {}

  static int run(Caller caller, List<String> words) {
    Options.Given given = new Options("sinfo", "", OPTIONS).parseAlone(words);
    Columns<Row> columns = columns();
    try (Cluster cluster = new Cluster(caller, List.of())) {
      List<String> pools = cluster.gateway().pools();
      int poolWidth = Math.max(9, pools.stream().mapToInt(String::length).max().orElse(0) + 1);
      int nodeWidth =
          Math.max(
              8,
              pools.stream()
                  .flatMap(pool -> cluster.nodes(pool).stream())
                  .mapToInt(node -> node.getName().length())
                  .max()
                  .orElse(0));
      String format =
          given.text(
              "format",
              given.has("Node")
                  ? "%" + nodeWidth + "N %.6D %." + poolWidth + "P %6t"
                  : "%" + poolWidth + "P %.5a %.10l %.6D %.6t %N");
      String likeness = format.replaceAll("%\\.?\\d*N", "");
      List<Row> rows = new ArrayList<>();
      for (String pool : pools.stream().filter(pool -> given.allows("partition", pool)).toList()) {
        boolean paused = Settings.PAUSED.in(cluster.settings(pool));
        Function<List<NodeStatus>, Row> row =
            nodes -> new Row(pool, pool.equals(pools.get(0)), paused, nodes);
        Map<String, List<NodeStatus>> alike =
            cluster.nodes(pool).stream()
                .sorted(
                    Comparator.comparing(
                            (NodeStatus node) -> node.getName().replaceAll("\\d+$", ""))
                        .thenComparingInt(node -> node.getName().length())
                        .thenComparing(NodeStatus::getName))
                .collect(
                    Collectors.groupingBy(
                        node ->
                            given.has("Node")
                                ? node.getName()
                                : columns.line(likeness, row.apply(List.of(node))),
                        LinkedHashMap::new,
                        Collectors.toList()));
        (alike.isEmpty() && !given.has("Node") ? List.of(List.<NodeStatus>of()) : alike.values())
            .forEach(nodes -> rows.add(row.apply(nodes)));
      }
      columns.print(format, rows, !given.has("noheader"), caller.out());
    }
    return 0;
  }

  private static Columns<Row> columns() {
    return new Columns<Row>()
        .with("P", "PARTITION", row -> row.pool + (row.isDefault ? "*" : ""))
        .with("R", "PARTITION", Row::pool)
        .with("a", "AVAIL", row -> row.paused ? "down" : "up")
        .with("l", "TIMELIMIT", row -> "infinite")
        .with("D", "NODES", row -> row.nodes.size())
        .with(
            "N",
            "NODELIST",
            row -> Hostlist.compress(row.nodes.stream().map(NodeStatus::getName).toList()))
        .with("t", "STATE", row -> row.of(Sinfo::state))
        .with(
            "T", "STATE", row -> row.of(node -> LONG_STATES.getOrDefault(state(node), state(node))))
        .with("c", "CPUS", row -> row.of(node -> node.getCpuMilli() / 1000))
        .with("m", "MEMORY", row -> row.of(NodeStatus::getMemoryMib))
        .with("G", "GRES", row -> row.of(Sinfo::gres));
  }

  private static String state(NodeStatus node) {
    boolean idle = node.getWorkers().isEmpty();
    return switch (node.getState()) {
      case READY -> idle ? "idle" : node.getFreeCpuMilli() < 1000 ? "alloc" : "mix";
      case DRAINED -> idle ? "drain" : "drng";
      default -> "down*";
    };
  }

  private static String gres(NodeStatus node) {
    Map<String, Long> counts =
        node.getDevices().stream()
            .collect(
                Collectors.groupingBy(
                    device -> NodeChoice.gpuType(device.getModel()),
                    TreeMap::new,
                    Collectors.counting()));
    return counts.isEmpty()
        ? "(null)"
        : counts.entrySet().stream()
            .map(each -> "gpu:" + each.getKey() + ":" + each.getValue())
            .collect(joining(","));
  }
}
