package dev.sluice.check;

import dev.sluice.schema.Decision;
import dev.sluice.schema.Device;
import dev.sluice.schema.Heartbeat;
import dev.sluice.schema.Shape;
import dev.sluice.schema.Slot;
import dev.sluice.schema.Topology;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Books the workers that a decision starts, and checks that each was allowed and fits. */
final class Starts {
  private static final int WHOLE = 1000;

  private final Holdings holdings;
  private final Terms terms;
  private final Violations violations;

  Starts(Holdings holdings, Terms terms, Violations violations) {
    this.holdings = holdings;
    this.terms = terms;
    this.violations = violations;
  }

  void start(Decision decision, Job job) {
    if (decision.getWorkers().isEmpty()) {
      return;
    }
    if (terms.paused || job.held) {
      violations.add(
          decision,
          "starts workers while " + (job.held ? "the job is held" : "the pool is paused"));
    }
    boolean first = job.live.isEmpty();
    checkTopology(decision, job);
    for (Slot slot : decision.getWorkers()) {
      String problem = start(decision, job, slot);
      if (problem != null) {
        violations.add(
            decision,
            "starts worker " + slot.getIndex() + " on " + slot.getNode() + ", " + problem);
      }
    }
    if (terms.format > 1 && job.items == null && !job.spec.getMixModels()) {
      checkModels(decision, job);
    }
    if (terms.stoppableBorrowers && job.neverStops && borrows(job)) {
      violations.add(decision, "lends GPUs to a job that can never be stopped");
    }
    job.promisedModels.clear();
    job.promised = false;
    int groupLimit = first && job.spec.getGroupLimit() > 0 ? holdings.brokenGroupLimit(job) : 0;
    if (groupLimit > 0) {
      violations.add(decision, "takes its group over its limit of " + groupLimit);
    }
  }

  private @Nullable String start(Decision decision, Job job, Slot slot) {
    if (slot.getLane() < 0 || slot.getLane() >= job.liveByLane.length) {
      return "in a lane that the job does not have";
    }
    Worker worker =
        new Worker(
            decision.getSeq(), decision.getAdvice(), slot, job, holdings.node(slot.getNode()));
    if (holdings.workers.containsKey(worker.key)) {
      return "a second time";
    }
    holdings.start(worker);
    String problem = nodeProblem(worker.node, worker.shape());
    Heartbeat heartbeat = worker.node.heartbeat;
    if (terms.format > 1 && heartbeat != null && heartbeat.getAppliedSeq() >= decision.getSeq()) {
      problem = "which has obeyed a higher seq, and will ignore it";
    }
    if (problem == null) {
      problem = slotProblem(slot, worker.shape());
    }
    for (int i = 0; problem == null && i < worker.gpus.length; i++) {
      String fault = deviceProblem(worker.node, worker.gpus[i], worker.shape());
      problem =
          fault == null
              ? limitProblem(job, worker.models[i])
              : "whose device " + slot.getDevices().get(i) + " " + fault;
    }
    return problem == null && worker.gpus.length > 0 ? limitProblem(job, null) : problem;
  }

  private static @Nullable String nodeProblem(Node node, Shape shape) {
    Heartbeat heartbeat = node.heartbeat;
    if (heartbeat == null) {
      return "which is unknown";
    }
    if (node.lost || node.silent || node.drained) {
      return "which is " + (node.lost ? "lost" : node.silent ? "silent" : "drained");
    }
    if (!heartbeat.getProblem().isEmpty()) {
      return "which reports a problem";
    }
    return node.isLeaving() ? "which is leaving" : Constraints.problem(node, heartbeat, shape);
  }

  private static @Nullable String slotProblem(Slot slot, Shape shape) {
    if (slot.getDevices().size() != shape.getGpus()) {
      return "with " + slot.getDevices().size() + " devices and not " + shape.getGpus();
    }
    if (shape.getGpus() == 0) {
      return null;
    }
    if (shape.getMilli() > 0 ? slot.getMilli() != shape.getMilli() : slot.getMilli() < 1) {
      return "with " + slot.getMilli() + " milli-GPU, which is not what the job asked for";
    }
    int leastMemoryMib = shape.getMilli() < WHOLE ? shape.getGpuMemoryMib() : 0;
    return slot.getGpuMemoryMib() < leastMemoryMib
        ? "with less GPU memory than the job asked for"
        : null;
  }

  private @Nullable String deviceProblem(Node node, Node.Gpu gpu, Shape shape) {
    Device device = gpu.listed;
    if (device == null) {
      return "is unknown";
    }
    if (!device.getHealthy() || gpu.drained) {
      return gpu.drained ? "is drained" : "is unhealthy";
    }
    if (node.isTaken(device)) {
      return "is taken by another";
    }
    boolean excused = terms.format == 1 && fitsIfSizedAnew(node, gpu, device);
    if (gpu.heldMilli > WHOLE && !excused) {
      return "is then overbooked, at " + gpu.heldMilli + " milli-GPU";
    }
    if (device.getMemoryMib() > 0
        && !excused
        && Math.max(gpu.heldMemoryMib, shape.getGpuMemoryMib()) > device.getMemoryMib()) {
      return "has too little memory left";
    }
    boolean admitted =
        shape.getModels().isEmpty()
            ? !device.getModel().startsWith("MIG ")
            : shape.getModels().stream().anyMatch(device.getModel()::equalsIgnoreCase);
    return admitted ? null : "is of a model that the job did not ask for";
  }

  /**
   * Format 1 took a share's unstated dimension from its device's present memory, which may have
   * changed.
   */
  private static boolean fitsIfSizedAnew(Node node, Node.Gpu gpu, Device device) {
    if (!gpu.resized) {
      return false;
    }
    long milli = 0;
    long memoryMib = 0;
    for (Worker worker : node.workers) {
      if (Arrays.asList(worker.gpus).contains(gpu)) {
        Shape shape = worker.shape();
        milli +=
            shape.getMilli() > 0
                ? shape.getMilli()
                : (long) WHOLE * shape.getGpuMemoryMib() / Math.max(1, device.getMemoryMib());
        memoryMib +=
            shape.getGpuMemoryMib() > 0
                ? shape.getGpuMemoryMib()
                : (long) device.getMemoryMib() * shape.getMilli() / WHOLE;
      }
    }
    return milli <= WHOLE && memoryMib <= device.getMemoryMib();
  }

  private @Nullable String limitProblem(Job job, @Nullable String model) {
    if (terms.guarantees.isEmpty()) {
      return null;
    }
    for (String team : terms.ancestry(job.spec.getTeam())) {
      Terms.Account account = new Terms.Account(team, model);
      Long limit = terms.limits.get(account);
      if (limit != null && holdings.chargedMilli(account, terms) > limit) {
        return "which takes team "
            + team
            + " over its limit of "
            + limit
            + " milli-GPU"
            + (model == null ? "" : " of " + model);
      }
    }
    return holdings.chargedToUserMilli(job)
            > terms.userLimits.getOrDefault(job.spec.getTeam(), Long.MAX_VALUE)
        ? "which takes its user over the team's user-limit"
        : null;
  }

  /** A device's model can change under a worker, so new ones need only be like some old one. */
  private void checkModels(Decision decision, Job job) {
    Set<String> old = new HashSet<>();
    Set<String> added = new HashSet<>();
    job.live.forEach(
        worker ->
            (worker.key.attempt() == decision.getSeq() ? added : old)
                .addAll(List.of(worker.models)));
    added.removeAll(old);
    if (added.size() + Math.min(1, old.size()) > 1) {
      violations.add(decision, "mixes GPU models in a job that did not ask for that");
    }
  }

  /**
   * Whether the job alone is more than the nearest guarantee. What else the team has may change
   * between a promise and its start.
   */
  private boolean borrows(Job job) {
    long owedMilli =
        terms.ancestry(job.spec.getTeam()).stream()
            .mapToLong(team -> terms.guarantees.getOrDefault(team, 0L))
            .filter(milli -> milli > 0)
            .findFirst()
            .orElse(0);
    return job.live.stream()
            .mapToLong(worker -> (long) worker.shape().getMilli() * worker.gpus.length)
            .sum()
        > owedMilli;
  }

  /**
   * A node can move to another rack under its workers, so new ones need only be beside some old
   * one.
   */
  private void checkTopology(Decision decision, Job job) {
    boolean oneNode = job.spec.getTopology() == Topology.ONE_NODE;
    if (oneNode || (job.spec.getTopology() == Topology.ONE_RACK && !job.promised)) {
      Function<Node, String> place = oneNode ? node -> node.name : Node::rack;
      Set<String> old =
          job.live.stream().map(worker -> place.apply(worker.node)).collect(Collectors.toSet());
      long places =
          decision.getWorkers().stream()
                  .filter(slot -> slot.getLane() == 0)
                  .map(slot -> place.apply(holdings.node(slot.getNode())))
                  .filter(each -> !old.contains(each))
                  .distinct()
                  .count()
              + Math.min(1, old.size());
      if (places > 1) {
        violations.add(
            decision,
            "spreads the job over " + places + (oneNode ? " nodes" : " racks") + " and not one");
      }
    }
  }
}
