package dev.sluice.pack;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.joining;

import dev.sluice.cluster.Capacity;
import dev.sluice.cluster.Host;
import dev.sluice.cluster.Shape;
import dev.sluice.cluster.Space;
import dev.sluice.cluster.Topology;
import dev.sluice.config.Limits;
import dev.sluice.fleet.NodeRow;
import dev.sluice.placement.WhyNot;
import dev.sluice.placement.fragmentation.Fragmentation;
import dev.sluice.workload.CsvOut;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes where each pod went, why others went nowhere, and what each node has left. */
public final class PackingFiles {
  private static final String PLACED = "placed-pods.csv";
  private static final String UNPLACED = "unplaced-pods.csv";
  private static final String NODES = "final-nodes.csv";

  private PackingFiles() {}

  /** Makes the folder, unless writing there would replace one of the inputs. */
  public static void prepare(Path folder, List<Path> inputs) throws IOException {
    Limits.check(!Files.isRegularFile(folder), folder + ": is a file, and --out takes a folder");
    for (String name : List.of(PLACED, UNPLACED, NODES)) {
      Path file = folder.resolve(name);
      for (Path input : inputs) {
        Limits.check(
            !Files.exists(file) || !Files.isSameFile(file, input),
            file + ": is an input, and would be replaced; give --out another folder");
      }
    }
    if (!Files.isDirectory(folder)) {
      Files.createDirectories(folder);
    }
  }

  public static void write(Packing packing, Path folder) {
    writePods(packing, folder);
    writeNodes(packing, folder);
  }

  /** Books the pods again on an empty capacity, so that each reason is that of its moment. */
  private static void writePods(Packing packing, Path folder) {
    Capacity capacity = packing.experiment().emptyCapacity();
    Map<Shape, String> reasons = new HashMap<>();
    try (CsvOut placed = pods(folder.resolve(PLACED), "node", "devices");
        CsvOut unplaced = pods(folder.resolve(UNPLACED), "reason")) {
      int arrival = 0;
      for (Packing.Outcome outcome : packing.outcomes()) {
        arrival++;
        Shape shape = outcome.pod().shape();
        if (outcome instanceof Packing.Placed at) {
          Host host = capacity.hosts().get(at.node());
          capacity.set(host, host.space().minus(shape, at.devices()));
          reasons.clear();
          String node = packing.experiment().nodes().get(at.node()).name();
          placed.row(cells(arrival, outcome.pod(), node, list(Arrays.stream(at.devices()))));
        } else {
          String reason =
              reasons.computeIfAbsent(
                  shape, s -> WhyNot.explain(s, 1, Topology.PACKED, capacity.hosts(), false));
          unplaced.row(cells(arrival, outcome.pod(), reason));
        }
      }
    }
  }

  private static CsvOut pods(Path file, String... more) {
    Stream<String> header =
        Stream.of("arrival", "name", "cpu_milli", "memory_mib", "num_gpu", "gpu_milli", "gpu_spec");
    return CsvOut.create(file, Stream.concat(header, Stream.of(more)).toArray(String[]::new));
  }

  private static Object[] cells(int arrival, Pod pod, String... more) {
    Shape shape = pod.shape();
    Stream<Object> cells =
        Stream.of(
            arrival,
            pod.name(),
            shape.cpuMilli(),
            shape.memoryMib(),
            shape.gpus(),
            shape.milli(),
            String.join("|", shape.models()));
    return Stream.concat(cells, Stream.of(more)).toArray();
  }

  private static void writeNodes(Packing packing, Path folder) {
    List<NodeRow> nodes = packing.experiment().nodes();
    List<Host> hosts = new ArrayList<>(packing.capacity().hosts());
    hosts.sort(comparing(host -> nodes.get(host.index()).name()));
    try (CsvOut out =
        CsvOut.create(
            folder.resolve(NODES),
            "name",
            "model",
            "gpus",
            "free_cpu_milli",
            "free_memory_mib",
            "idle_gpus",
            "free_gpu_milli",
            "fragmented_gpu_milli",
            "free_gpu_milli_by_device")) {
      for (Host host : hosts) {
        NodeRow node = nodes.get(host.index());
        Space space = host.space();
        out.row(
            node.name(),
            node.model(),
            node.gpus(),
            space.freeCpuMilli(),
            space.freeMemoryMib(),
            space.idleDevices(),
            space.freeMilli(),
            Math.round(Fragmentation.ofSpace(space, packing.demand())),
            list(IntStream.range(0, space.devices()).map(space::freeMilli)));
      }
    }
  }

  private static String list(IntStream numbers) {
    return numbers.mapToObj(Integer::toString).collect(joining("|"));
  }
}
