package dev.sluice.engine.round.draft;

import static java.util.stream.Collectors.joining;

import dev.sluice.cluster.Device;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.Worker;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Phrases that reasons share. */
public final class Words {
  private static final int NAMED = 3;

  private Words() {}

  public static String workers(int count) {
    return count == 1 ? "1 worker" : count + " workers";
  }

  /** "n1, n2, n3 and 4 more". */
  public static String some(Collection<String> names) {
    if (names.size() <= NAMED) {
      return String.join(", ", names);
    }
    return names.stream().limit(NAMED).collect(joining(", "))
        + " and "
        + (names.size() - NAMED)
        + " more";
  }

  public static String nodes(List<Worker> workers) {
    if (workers.size() == 1) {
      return workers.get(0).node().name();
    }
    Set<String> names = new LinkedHashSet<>();
    workers.forEach(worker -> names.add(worker.node().name()));
    return some(names);
  }

  public static String devices(Node node) {
    List<Device> devices = node.heartbeat().devices();
    return devices.isEmpty()
        ? "no GPU"
        : devices.size() + " x " + some(devices.stream().map(Device::model).distinct().toList());
  }
}
