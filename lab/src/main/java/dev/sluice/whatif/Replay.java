package dev.sluice.whatif;

import dev.sluice.account.Accounts;
import dev.sluice.account.JobAccount;
import dev.sluice.account.Prologue;
import dev.sluice.check.Checker;
import dev.sluice.cluster.BagSpec;
import dev.sluice.cluster.Device;
import dev.sluice.cluster.JobSpec;
import dev.sluice.cluster.NodeReport;
import dev.sluice.config.Limits;
import dev.sluice.config.PolicyName;
import dev.sluice.config.Settings;
import dev.sluice.fleet.JobBuilder;
import dev.sluice.fleet.NodeRow;
import dev.sluice.fleet.Scenario;
import dev.sluice.fleet.SimulatedNode;
import dev.sluice.fleet.Simulation;
import dev.sluice.fleet.Work;
import dev.sluice.history.History;
import dev.sluice.message.JobEvent;
import dev.sluice.message.Order;
import dev.sluice.message.Outcome;
import dev.sluice.policy.Estimates;
import dev.sluice.sim.Trial;
import dev.sluice.whatif.Happenings.Arrival;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The workload of one pool's history, taken out so that it can be run again. */
public final class Replay {

  private final Accounts accounts = new Accounts();
  private final Checker checker = new Checker();
  private final Map<String, String> metadata;
  private final boolean simulated;
  private final Happenings happenings;
  private final long longestMs;

  public Replay(History history) throws IOException {
    history.onlyPool();
    metadata = history.metadata();
    simulated = Scenario.isSimulation(metadata);
    happenings = new Happenings(accounts, simulated);
    history
        .start(history.onlyPool())
        .ifPresent(
            image -> {
              checker.resume(image.pool(), image.nodes().toList(), image.jobs().toList());
              Prologue.of(image, accounts, happenings);
            });
    History.Summary summary = history.read(checker.andThen(accounts).andThen(happenings));
    summary.requireWhole();
    happenings.endMs = summary.untilMs().getOrDefault(history.onlyPool(), happenings.endMs);
    accounts.readAt(happenings.endMs);
    checker.finish();
    longestMs = (long) accounts.jobs().stream().mapToDouble(JobAccount::workMs).max().orElse(0);
    Limits.check(!happenings.arrivals.isEmpty(), "the history has no jobs");
  }

  /** Those in force at the history's end, without defaults. */
  public Map<String, String> settings() {
    return accounts.settings();
  }

  /** The workload as it was. */
  public Scenario unchanged() {
    return scenario(Map.of(), Optional.empty());
  }

  /** The workload, with these settings throughout and, if given, these nodes instead of its own. */
  public Scenario scenario(Map<String, String> changes, Optional<List<NodeRow>> nodes) {
    String policy = changes.get(Settings.POLICY.key());
    boolean otherPolicy =
        policy != null && PolicyName.parse(policy) != Settings.POLICY.in(happenings.firstSettings);
    List<Scenario.Event> all = new ArrayList<>(happenings.events);
    for (Arrival arrival : happenings.arrivals) {
      JobSpec spec = simulated ? arrival.account().spec() : withWork(arrival, otherPolicy);
      all.set(
          arrival.position(),
          new Scenario.Send(
              arrival.account().submitMs(),
              new JobEvent.Submit(arrival.id(), arrival.sender(), spec)));
    }
    // A service would otherwise run for ever.
    happenings.arrivals.stream()
        .map(arrival -> arrival.account().spec())
        .filter(JobSpec::service)
        .map(JobSpec::group)
        .distinct()
        .forEach(
            service ->
                all.add(
                    new Scenario.Send(
                        happenings.endMs + 1000,
                        new JobEvent.End(service, "", "", 0, Outcome.CANCELLED))));
    Set<String> fixed = new HashSet<>(changes.keySet());
    if (happenings.arrivals.stream()
        .anyMatch(arrival -> !arrival.account().spec().gate().after().isEmpty())) {
      fixed.addAll(Scenario.REMEMBERING.keySet());
    }
    fixed.addAll(List.of(Settings.ADVISE_ONLY.key(), Settings.MAX_STEP_MS.key()));
    // Only jobs that were accepted arrive, so none may be refused now.
    fixed.addAll(
        List.of(Settings.MOST_JOBS.key(), Settings.MOST_KINDS.key(), Settings.MOST_USERS.key()));
    all.replaceAll(
        event ->
            event instanceof Scenario.Obey obey && obey.order() instanceof Order.Configure configure
                ? new Scenario.Obey(obey.atMs(), without(fixed, configure))
                : event instanceof Scenario.Plug plug && !simulated
                    ? new Scenario.Plug(
                        plug.atMs(), SimulatedNode.ofOrdinarySpeed(plug.inventory()))
                    : event);
    if (nodes.isPresent()) {
      long startMs = all.get(0).atMs();
      all.removeIf(
          event ->
              event instanceof Scenario.Plug
                  || event instanceof Scenario.Unplug
                  || (event instanceof Scenario.Obey obey
                      && (obey.order() instanceof Order.OfNode
                          || (obey.order() instanceof Order.Book book && book.gpus() == 0))));
      all.addAll(
          0,
          nodes.get().stream()
              .map(node -> new Scenario.Plug(startMs, likeOurs(node).inventory(Simulation.POOL)))
              .toList());
    }
    Map<String, String> first = new TreeMap<>(happenings.firstSettings);
    first.remove(Settings.ADVISE_ONLY.key());
    return new Scenario(
            first,
            all,
            Scenario.hasWholeSeconds(metadata),
            simulated ? Scenario.stopMs(metadata) : happenings.medianStopMs(),
            otherPolicy)
        .with(changes);
  }

  /**
   * Sets what happened to the jobs that arrived from this time on beside what became of them in
   * trials of this workload.
   */
  public Comparison compare(Trial unchanged, List<Trial> whatifs, long fromMs) {
    Map<String, JobAccount> arrived = new LinkedHashMap<>();
    happenings.arrivals.stream()
        .filter(arrival -> arrival.account().submitMs() >= fromMs)
        .forEach(arrival -> arrived.put(arrival.id(), arrival.account()));
    Predicate<JobAccount> isOver = simulated ? JobAccount::isClosed : JobAccount::isFinished;
    return Comparison.of(
        new Trial(accounts, checker), arrived, isOver, happenings.endMs, unchanged, whatifs);
  }

  /**
   * A live job with the work that it did. One whose whole work is not known gets enough to last
   * until the history ends, however soon it starts, and passes for a long one.
   */
  private JobSpec withWork(Arrival arrival, boolean tellsDurations) {
    JobAccount job = arrival.account();
    JobSpec spec = job.spec();
    boolean known = job.isFinished() && !happenings.endedInLine.contains(arrival.id());
    long untilMs = job.isFinished() ? job.endMs() : happenings.endMs;
    long workMs =
        Math.round(
            known
                ? job.workMs()
                : Math.min(
                    Limits.SPAN_MS, topSpeed(spec) * (double) (untilMs - job.submitMs() + 1000)));
    return JobBuilder.like(Work.labelled(spec, spec.service() ? Limits.SPAN_MS : workMs))
        .gate(happenings.gates.of(arrival, happenings.endMs))
        .awaitsMembers(false)
        .movable(spec.isMovable())
        .checkpointEveryMs(job.checkpointEveryMs())
        .workMs(!tellsDurations ? spec.workMs() : known ? 0 : longestMs)
        .build();
  }

  private static double topSpeed(JobSpec spec) {
    BagSpec bag = spec.bag();
    int most =
        spec.maxWorkers()
            + (bag == null ? 0 : bag.lanes().stream().mapToInt(BagSpec.Lane::maxWorkers).sum());
    return IntStream.rangeClosed(spec.minWorkers(), most)
        .mapToDouble(workers -> Estimates.NONE.speedup(spec, workers))
        .max()
        .orElseThrow();
  }

  /**
   * A node that states no model is like the history's first GPU node, scaled to its number of GPUs.
   */
  private NodeRow likeOurs(NodeRow node) {
    return happenings.nodes.values().stream()
        .map(NodeReport::heartbeat)
        .filter(ours -> node.model().isEmpty() && node.gpus() > 0 && !ours.devices().isEmpty())
        .findFirst()
        .map(
            ours -> {
              double scale = (double) node.gpus() / ours.devices().size();
              Device device = ours.devices().get(0);
              return new NodeRow(
                  node.name(),
                  node.gpus(),
                  device.model(),
                  device.memoryMib(),
                  (int) (scale * ours.cpuMilli()),
                  (int) (scale * ours.memoryMib()),
                  node.rack(),
                  node.labels().isEmpty() ? ours.labels() : node.labels(),
                  node.speed(),
                  node.taints(),
                  node.resources().isEmpty() ? ours.resources() : node.resources());
            })
        .orElse(node);
  }

  private static Order without(Set<String> keys, Order.Configure configure) {
    Map<String, String> set = new TreeMap<>(configure.set());
    set.keySet().removeAll(keys);
    return new Order.Configure(
        configure.sender(),
        configure.reason(),
        set,
        configure.unset().stream().filter(key -> !keys.contains(key)).toList());
  }
}
