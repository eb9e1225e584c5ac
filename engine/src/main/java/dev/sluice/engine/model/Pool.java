package dev.sluice.engine.model;

import static java.util.Objects.requireNonNull;

import dev.sluice.cluster.Host;
import dev.sluice.cluster.JobSpec;
import dev.sluice.cluster.OnStop;
import dev.sluice.config.Limits;
import dev.sluice.config.Mutator;
import dev.sluice.config.Names;
import dev.sluice.config.PolicyName;
import dev.sluice.config.Setting;
import dev.sluice.config.Settings;
import dev.sluice.config.Spans;
import dev.sluice.message.Entry;
import dev.sluice.message.JobEvent;
import dev.sluice.message.Order;
import dev.sluice.message.Outcome;
import dev.sluice.message.Window;
import dev.sluice.placement.fragmentation.Demand;
import dev.sluice.policy.Memory;
import dev.sluice.policy.Policies;
import dev.sluice.policy.Policy;
import dev.sluice.policy.PoolView;
import dev.sluice.state.StoredJob;
import dev.sluice.state.StoredNode;
import dev.sluice.state.StoredPool;
import dev.sluice.state.Windows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pool's state, which {@link StoredPool} describes, and all that is derived from it. */
public final class Pool implements PoolView {
  private final String name;
  private final Position position;
  private final Demand demand;
  private final Nodes nodes;
  private final Teams teams;
  private final Windows windows;
  private final Map<String, Memory> memories = new TreeMap<>();

  /** For looking up only: the order of a hash map must never reach a decision. */
  private final Map<String, Job> jobs = new HashMap<>();

  private String engineVersion;
  private int format;
  private Map<String, String> defaults;
  private Map<String, String> deployed;
  private Map<String, String> configured;
  private long arrivals;
  private boolean changed;
  private long lastRoundMs;

  // Derived.
  private final Changes changes;
  private final Ledger ledger = new Ledger(this);
  final Groups groups = new Groups();
  private Settings settings;
  private Policy policy;
  private JobIndex index;
  private long round = -1;
  private int unfinished;

  @SuppressWarnings("NullAway.Init") // derive() sets the rest.
  public Pool(
      StoredPool stored,
      Iterable<StoredNode> storedNodes,
      Iterable<StoredJob> storedJobs,
      Changes changes) {
    this.changes = changes;
    name = stored.name();
    position = new Position(stored);
    engineVersion = stored.engineVersion();
    format = stored.format();
    defaults = Limits.sorted(stored.defaults());
    deployed = Limits.sorted(stored.deployed());
    configured = Limits.sorted(stored.configured());
    arrivals = stored.arrivals();
    changed = stored.changed();
    lastRoundMs = stored.lastRoundMs();
    demand = new Demand(stored.demand());
    windows = new Windows(stored.windows());
    teams = new Teams(this, stored.pastUse());
    nodes = new Nodes(this, stored.massSilenceEndedMs());
    stored.remembered().forEach(this::restore);
    storedNodes.forEach(nodes::add);
    storedJobs.forEach(this::restore);
    derive();
    // A look at any other could drain a node that the pool which was stored would leave alone.
    nodes.unchecked.clear();
    stored.unchecked().stream().map(nodes::find).filter(Objects::nonNull).forEach(nodes::recheck);
  }

  public StoredPool stored() {
    List<StoredPool.Remembered> remembered = new ArrayList<>();
    memories.forEach(
        (owner, memory) ->
            memory
                .keys()
                .forEach(
                    key ->
                        remembered.add(
                            new StoredPool.Remembered(
                                owner, key, Arrays.stream(memory.row(key, 0)).boxed().toList()))));
    return new StoredPool(
        name,
        position.offset(),
        position.timeMs(),
        nowMs(),
        position.seq(),
        engineVersion,
        deployed,
        configured,
        List.copyOf(position.taken.values()),
        arrivals,
        changed,
        lastRoundMs,
        nodes.massSilenceEndedMs,
        demand.snapshot(),
        remembered,
        teams.pastUse(),
        position.lostOffset,
        format,
        defaults,
        position.passes,
        windows.all(),
        position.pauseMs(),
        nodes.unchecked.stream().map(Node::name).toList());
  }

  public String name() {
    return name;
  }

  public Position position() {
    return position;
  }

  @Override
  public long nowMs() {
    return position.nowMs();
  }

  /** Of the last start entry; empty before the first. */
  public String engineVersion() {
    return engineVersion;
  }

  /**
   * Whether the last start entry is of format 1. Its history must be applied as release 0.1.0
   * applied it, or an audit would reach another state than that release's savepoint holds.
   */
  @Override
  public boolean isInFormat1() {
    return format == 1;
  }

  public Settings settings() {
    return settings;
  }

  public Policy policy() {
    return policy;
  }

  public Demand demand() {
    return demand;
  }

  public Nodes nodes() {
    return nodes;
  }

  public Teams teams() {
    return teams;
  }

  public Windows windows() {
    return windows;
  }

  public Ledger ledger() {
    return ledger;
  }

  public JobIndex index() {
    return index;
  }

  public int unfinished() {
    return unfinished;
  }

  /** Whether something has happened that calls for a round. */
  public boolean hasChanged() {
    return changed;
  }

  /** Of the round under way, if there is one. */
  public long lastRoundMs() {
    return lastRoundMs;
  }

  @Override
  public long round() {
    return round;
  }

  public long totalMilli() {
    return ledger.capacity().totalMilli();
  }

  @Override
  public Memory memory() {
    return memories.computeIfAbsent(Names.of(get(Settings.POLICY)), owner -> new Memory());
  }

  /** In no order; finished ones included. */
  public Set<String> jobIds() {
    return Collections.unmodifiableSet(jobs.keySet());
  }

  public <T> T get(Setting<T> setting) {
    return settings.get(setting);
  }

  public boolean is(Setting<Boolean> flag) {
    return settings.get(flag);
  }

  public @Nullable Job findJob(String id) {
    return jobs.get(id);
  }

  public Job job(String id) {
    return requireNonNull(jobs.get(id), id);
  }

  public Node node(String nodeName) {
    return requireNonNull(nodes.find(nodeName), nodeName);
  }

  public Node node(Host host) {
    return node(host.name());
  }

  /** How many workers the job is admitted with. A bag starts small and grows by its own rule. */
  public int ask(Job job) {
    return job.bag() != null ? job.spec().minWorkers() : policy.ask(job);
  }

  /** What those count for, roles aside. */
  public long askMilli(Job job) {
    return (long) ask(job) * job.workerMilli();
  }

  /** The fewest workers that sizing might leave it. */
  public int keeps(Job job) {
    return job.bag() != null ? job.spec().minWorkers() : policy.keeps(job);
  }

  /** A pool that only advises cannot stop a real worker. */
  public boolean isStoppable(Job job) {
    return job.spec().onStop() != OnStop.NEVER
        && !job.isProtected()
        && (!is(Settings.ADVISE_ONLY) || job.live.stream().allMatch(Worker::isAdvice));
  }

  /**
   * The unfinished jobs that a command is about: the one of that id, or else those of that group.
   */
  public List<Job> subjects(String topicTeam, JobEvent.Command command) {
    Job named = jobs.get(command.job());
    return (named != null ? List.of(named) : groups.members(command.job()))
        .stream()
            .filter(
                job ->
                    !job.hasEnded() && job.isOpenTo(topicTeam) && job.isCurrent(command.attempt()))
            .toList();
  }

  /** The pool time at which the broker's clock will show this, unless an outage comes between. */
  public long poolTimeAt(long timeMs) {
    return timeMs >= Spans.NEVER ? Spans.NEVER : nowMs() + timeMs - position.timeMs();
  }

  /** The settings that would be in force after the order. */
  public Settings settingsAfter(Order.Configure order) {
    return Settings.ofJournal(defaults, deployed, configuredAfter(order));
  }

  @Mutator
  public void start(Entry.Start start) {
    boolean takesOver = !start.engineVersion().equals(engineVersion);
    engineVersion = start.engineVersion();
    format = start.format();
    defaults = start.defaults();
    change(start.settings(), configured);
    if (takesOver) {
      // Format 1 did not record every round, so nothing may depend on when another version ran its
      // last.
      lastRoundMs = -Spans.NEVER;
      derive();
    }
  }

  @Mutator
  public void configure(Order.Configure order) {
    change(deployed, configuredAfter(order));
  }

  @Mutator
  public void callForRound() {
    changed = true;
  }

  @Mutator
  public void beginRound() {
    round = position.offset();
    lastRoundMs = nowMs();
    for (Job job : index.due()) {
      index.touch(job);
      // It may have run elsewhere by now.
      job.attempts().failedOn().stream()
          .map(nodes::find)
          .filter(Objects::nonNull)
          .forEach(nodes::recheck);
    }

    index.refresh();
  }

  /** A policy may rank a job differently in the round that regraded it than afterwards. */
  @Mutator
  public void endRound(List<Job> regraded) {
    round = -1;
    changed = false;
    nodes.unchecked.clear();
    regraded.forEach(index::touch);
    index.refresh();
  }

  @Mutator
  public void submit(String id, JobSpec spec) {
    demand.observe(spec.shape(), spec.workers());
    put(arrive(id, spec.under(settings), position.timeMs()));
  }

  /** Makes a new job from another, which it replaces if the id is the same. */
  @Mutator
  public Job resubmit(String id, Job from) {
    Job job = arrive(id, from.spec(), position.timeMs());
    job.inherit(from);
    put(job);
    return job;
  }

  /** The job arrives anew, so that its time before the gate earns it nothing. */
  @Mutator
  public Job passGate(Job gated) {
    Job job = arrive(gated.id(), gated.spec(), gated.acceptedMs());
    job.inherit(gated);
    job.passGate(position.timeMs());
    delist(gated);
    put(job);
    return job;
  }

  /** Enters the window, or takes it out. */
  @Mutator
  public void book(Window window, boolean booked) {
    if (booked) {
      windows.put(window);
    } else {
      windows.remove(window.name());
    }
    if (!window.team().isEmpty()) {
      jobs.values().forEach(index::rekey);
    }
  }

  private Job arrive(String id, JobSpec spec, long timeMs) {
    return new Job(StoredJob.submitted(id, spec, arrivals++, position.offset(), timeMs, nowMs()));
  }

  private void put(Job job) {
    Job old = jobs.put(job.id(), job);
    enlist(job);
    if (old != null) {
      forget(old);
    }
    touch(job);
  }

  private void forget(Job job) {
    index.drop(job);
    teams.forget(job);
    changes.jobChanged(job.id());
  }

  @Mutator
  public void finish(Job job, Outcome outcome) {
    job.finish(outcome, position);
    delist(job);
  }

  private void delist(Job job) {
    groups.leave(job);
    unfinished--;
    job.team.levels().forEach(level -> level.unfinished--);
  }

  /** Forgets the finished jobs that are too old or too many. */
  @Mutator
  public void forgetFinished() {
    NavigableSet<Job> finished = index.finished;
    while (!finished.isEmpty()
        && (finished.size() > get(Settings.REMEMBER_JOBS)
            || finished.first().finishedMs() + get(Settings.REMEMBER_MS) < nowMs())) {
      Job job = finished.first();
      jobs.remove(job.id());
      forget(job);
    }
  }

  /** Gives the job this reservation, or none, in place of any that it had. */
  @Mutator
  public void reserve(Job job, StoredJob.@Nullable Claim claim) {
    if (job.reservation == null && claim == null) {
      return;
    }
    reservedNodes(job)
        .filter(node -> node.isReservedFor(job))
        .forEach(node -> node.reservation = null);
    job.reservation = claim == null ? null : Reservation.restore(job, claim);
    reservedNodes(job).forEach(node -> node.reservation = job.reservation);
  }

  /**
   * Keeps the job's usage, and its team's, in step with its workers. Call after any change in them.
   */
  @Mutator
  public void readMeters(Job job) {
    job.readMeters(nowMs());
    teams.readMeters(job.team);
    touch(job);
  }

  /** Call after any change in the job. */
  @Mutator
  public void touch(Job job) {
    index.touch(job);
    changes.jobChanged(job.id());
  }

  @Mutator
  public void touch(Node node) {
    changes.nodeChanged(node.name());
  }

  private Stream<Node> reservedNodes(Job job) {
    return job.reservation == null
        ? Stream.empty()
        : job.reservation.nodes().stream().map(nodes::find).filter(Objects::nonNull);
  }

  private Map<String, String> configuredAfter(Order.Configure order) {
    Map<String, String> after = new TreeMap<>(configured);
    order.unset().forEach(after::remove);
    after.putAll(order.set());
    return after;
  }

  private void change(Map<String, String> newDeployed, Map<String, String> newConfigured) {
    changed = true;
    deployed = newDeployed;
    configured = newConfigured;
    if (Settings.ofJournal(defaults, deployed, configured).text().equals(settings.text())) {
      return;
    }
    PolicyName oldPolicy = get(Settings.POLICY);
    derive();
    teams.readAllMeters();
    if (oldPolicy != get(Settings.POLICY)) {
      jobs.keySet().forEach(changes::jobChanged);
    }
  }

  private void restore(StoredPool.Remembered stored) {
    long[] row =
        memories
            .computeIfAbsent(stored.policy(), owner -> new Memory())
            .row(stored.key(), stored.values().size());
    Arrays.setAll(row, stored.values()::get);
  }

  private void restore(StoredJob stored) {
    Job job = new Job(stored);
    jobs.put(job.id(), job);
    for (StoredJob.Worker storedWorker : stored.workers()) {
      Worker worker = Worker.restore(job, node(storedWorker.slot().node()), storedWorker);
      job.workers.add(worker);
      worker.node().add(worker);
    }
  }

  /** Builds all that is derived from nothing, as after a restore or a change of settings. */
  private void derive() {
    settings = Settings.ofJournal(defaults, deployed, configured);
    policy = Policies.create(settings, this);
    index = new JobIndex(this);
    teams.clear();
    groups.clear();
    unfinished = 0;
    for (Node node : nodes.all()) {
      node.reservation = null;
      node.matchReports();
      ledger.survey(node);
      nodes.recheck(node);
      nodes.file(node);
    }
    jobs.values().forEach(this::enlist);
    index.refresh();
  }

  /** Enters a job, new or restored, in all that is derived. */
  private void enlist(Job job) {
    teams.enlist(job);
    if (!job.hasEnded()) {
      unfinished++;
      job.team.levels().forEach(level -> level.unfinished++);
      groups.join(job);
    }
    if (job.reservation != null) {
      reservedNodes(job).forEach(node -> node.reservation = job.reservation);
    }
    ledger.enlist(job);
    job.keys = new JobIndex.Keys();
    index.touch(job);
  }
}
