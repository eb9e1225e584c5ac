package dev.sluice.pack;

import dev.sluice.cluster.Capacity;
import dev.sluice.cluster.Hardware;
import dev.sluice.cluster.Host;
import dev.sluice.cluster.Shape;
import dev.sluice.cluster.Space;
import dev.sluice.cluster.Topology;
import dev.sluice.config.Limits;
import dev.sluice.config.Placement;
import dev.sluice.fleet.NodeRow;
import dev.sluice.placement.Fit;
import dev.sluice.placement.Placer;
import dev.sluice.placement.Placers;
import dev.sluice.placement.Request;
import dev.sluice.placement.fragmentation.Demand;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/**
 * Pods arrive one at a time at an empty cluster, and never leave. One that does not fit is dropped.
 *
 * @param workload the pod list that the arrivals come from
 * @param nodes in the order that breaks ties
 * @param reachPercent how much of the cluster's GPUs the arrivals stand for at least
 */
public record Experiment(
    List<Pod> workload, List<Pod> arrivals, List<NodeRow> nodes, int reachPercent) {

  private static final int DEMAND_PERCENT = 130;
  private static final int MOST_ARRIVALS = 2_000_000;

  public Experiment {
    Limits.check(!workload.isEmpty(), "there are no pods to place");
    Limits.check(capacityMilli(nodes) > 0, "the nodes have no GPUs");
  }

  /** Every pod once, in order. */
  public static Experiment asListed(List<Pod> pods, List<NodeRow> nodes) {
    return new Experiment(pods, pods, nodes, 0);
  }

  /** Shuffles pods and nodes, and drops or repeats pods until they ask for 130% of the GPUs. */
  public static Experiment sampled(List<Pod> pods, List<NodeRow> nodes, long seed) {
    Random random = new Random(seed);
    List<NodeRow> order = new ArrayList<>(nodes);
    Collections.shuffle(order, random);
    List<Pod> arrivals = new ArrayList<>(pods);
    Collections.shuffle(arrivals, random);
    long wanted = capacityMilli(nodes) * DEMAND_PERCENT / 100;
    long asked = pods.stream().mapToLong(Pod::milli).sum();
    Limits.check(asked > 0 || pods.isEmpty(), "no pod asks for a GPU, so none can fill the nodes");
    if (asked > wanted) {
      // The order is random, so the last pod is a uniform draw.
      while (asked > wanted) {
        asked -= arrivals.remove(arrivals.size() - 1).milli();
      }
    } else if (asked > 0) {
      for (Pod pod = draw(pods, random); asked + pod.milli() <= wanted; pod = draw(pods, random)) {
        Limits.check(
            arrivals.size() < MOST_ARRIVALS,
            "it takes more than " + MOST_ARRIVALS + " of these pods to fill these nodes");
        arrivals.add(pod);
        asked += pod.milli();
      }
    }
    return new Experiment(pods, arrivals, order, DEMAND_PERCENT);
  }

  private static Pod draw(List<Pod> pods, Random random) {
    return pods.get(random.nextInt(pods.size()));
  }

  private static long capacityMilli(List<NodeRow> nodes) {
    return nodes.stream().mapToLong(NodeRow::gpus).sum() * Shape.WHOLE;
  }

  /** As published: {@code fgd} knows the workload beforehand, and all others only the past. */
  public Packing run(Placement placement) {
    return placement.name() == Placement.Name.FGD
        ? run(placement, Demand.of(workload.stream().map(Pod::type).toList()), false)
        : runLearning(placement);
  }

  /** As in a live pool: the placer knows of each pod from when it arrives. */
  public Packing runLearning(Placement placement) {
    return run(placement, new Demand(), true);
  }

  private Packing run(Placement placement, Demand demand, boolean learn) {
    Capacity capacity = emptyCapacity();
    Placer placer = Placers.create(placement, capacity, demand);
    List<Packing.Outcome> outcomes = new ArrayList<>(arrivals.size());
    long start = System.nanoTime();
    for (Pod pod : arrivals) {
      if (learn) {
        demand.observe(pod.shape(), 1);
      }
      List<Fit> fits =
          placer.place(
              new Request(
                  pod.shape(), 1, Topology.PACKED, List.of(), host -> true, outcomes.size()));
      if (fits.isEmpty()) {
        outcomes.add(new Packing.Unplaced(pod));
      } else {
        Host host = fits.get(0).host();
        int[] devices = fits.get(0).devices();
        capacity.set(host, host.space().minus(pod.shape(), devices));
        outcomes.add(new Packing.Placed(pod, host.index(), devices));
      }
    }
    return new Packing(this, outcomes, capacity, demand, System.nanoTime() - start);
  }

  /** A capacity breaks ties by name, so its hosts are named for their place in {@link #nodes}. */
  Capacity emptyCapacity() {
    Capacity capacity = new Capacity();
    for (int i = 0; i < nodes.size(); i++) {
      NodeRow node = nodes.get(i);
      Hardware.Gpu gpu = new Hardware.Gpu(node.model(), node.gpuMemoryMib());
      Space empty =
          Space.empty(
              new Hardware(
                  node.cpuMilli(), node.memoryMib(), Collections.nCopies(node.gpus(), gpu)));
      String name = Long.toString(10_000_000_000L + i);
      capacity.add(new Host(name, node.rack(), node.labels(), empty, empty));
    }
    return capacity;
  }
}
