package dev.sluice.engine.round.draft;

import dev.sluice.cluster.Capacity;
import dev.sluice.cluster.JobSpec;
import dev.sluice.cluster.Shape;
import dev.sluice.cluster.Slot;
import dev.sluice.cluster.Space;
import dev.sluice.cluster.Topology;
import dev.sluice.config.Limits;
import dev.sluice.config.Settings;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.Outlook;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Team;
import dev.sluice.engine.model.TeamUse;
import dev.sluice.engine.model.Worker;
import dev.sluice.engine.rules.BookedNode;
import dev.sluice.engine.rules.Need;
import dev.sluice.placement.Fit;
import dev.sluice.placement.Placer;
import dev.sluice.placement.Request;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Who should have what, as a round works it out. It lies over the pool's ledger and never changes
 * it.
 */
public final class Draft implements Outlook {
  private record Step(Worker worker, int position, int sign) {}

  private record Room(Space space, long assignmentBytes) {}

  private final Pool pool;
  private final Capacity capacity;
  private final Placer placer;
  private final Function<Ceiling.Reach, Ceiling> ceilings;
  private final Map<Job, Plan> plans = new LinkedHashMap<>();
  private final List<Step> steps = new ArrayList<>();

  // Where it differs from the ledger.
  private final Map<Node, Room> rooms = new HashMap<>();
  private final Map<Team, TeamUse> uses = new HashMap<>();
  private final Map<List<String>, Integer> groupChanges = new HashMap<>();

  private final Map<Node, List<Step>> changedWorkers = new HashMap<>();
  private int shrunk;
  private long changes;
  private final Set<Team> recharged = new HashSet<>();
  private boolean passedOver;

  Draft(Pool pool, Capacity capacity, Placer placer, Function<Ceiling.Reach, Ceiling> ceilings) {
    this.ceilings = ceilings;
    this.pool = pool;
    this.capacity = capacity;
    this.placer = placer;
  }

  @Override
  public Pool pool() {
    return pool;
  }

  @Override
  public Capacity capacity() {
    return capacity;
  }

  @Override
  public Space room(Node node) {
    Room room = rooms.get(node);
    return room != null ? room.space : pool.ledger().room(node);
  }

  @Override
  public long assignmentBytes(Node node) {
    Room room = rooms.get(node);
    return room != null ? room.assignmentBytes : pool.ledger().assignmentBytes(node);
  }

  @Override
  public TeamUse use(Team team) {
    return uses.getOrDefault(team, pool.ledger().use(team));
  }

  @Override
  public List<Worker> workers(Job job) {
    Plan plan = plans.get(job);
    return plan == null ? job.live() : plan.workers;
  }

  @Override
  public int admittedInGroup(Job job) {
    return pool.ledger().admittedInGroup(job) + groupChanges.getOrDefault(group(job), 0);
  }

  private static List<String> group(Job job) {
    return List.of(job.spec().team(), job.spec().group());
  }

  public Placer placer() {
    return placer;
  }

  public Collection<Plan> plans() {
    return plans.values();
  }

  public Plan plan(Job job) {
    return plans.computeIfAbsent(job, Plan::new);
  }

  /** The waiting jobs that it gives workers. */
  public List<Job> admitted() {
    return plans.isEmpty()
        ? List.of()
        : plans.values().stream().filter(Plan::admits).map(Plan::job).toList();
  }

  /** Whether the settings let it take workers from one more job. */
  public boolean mayPreempt() {
    return pool.is(Settings.PREEMPTION)
        && pool.index().stopping() + shrunk < pool.get(Settings.PREEMPTION_BUDGET);
  }

  /** False only if the waiting job would not fit with all gone that it may displace now. */
  public boolean mightFitNow(Job job) {
    // Those on its reserved nodes may have no minimum run time against it.
    return mightFit(job, job.reservation() != null);
  }

  /** The same, with those too that are safe only for a time. */
  public boolean mightFitSoon(Job job) {
    return mightFit(job, true);
  }

  private boolean mightFit(Job job, boolean soon) {
    long priority = job.team().hasGuarantee() ? Ceiling.Reach.ANY : job.priority();
    return ceilings
        .apply(new Ceiling.Reach(priority, soon))
        .holds(this, job.spec().shape(), pool.ask(job));
  }

  /** What it has on the node of the jobs that had room before it. */
  List<Worker> workersOfAdmitted(Node node) {
    List<Worker> workers = new ArrayList<>(node.workers());
    workers.removeIf(worker -> !worker.phase().isLive());
    for (Step step : changedWorkers.getOrDefault(node, List.of())) {
      if (step.sign > 0) {
        workers.add(step.worker);
      } else {
        workers.remove(step.worker);
      }
    }
    return workers;
  }

  public void removeAll(List<Worker> workers) {
    List<Worker> copy = List.copyOf(workers);
    for (int i = copy.size() - 1; i >= 0; i--) {
      Worker worker = copy.get(i);
      take(new Step(worker, workers(worker.job()).lastIndexOf(worker), -1));
    }
  }

  /**
   * Rises whenever a job gains or loses a worker, so that what was worked out from the draft can be
   * kept until then.
   */
  public long changes() {
    return changes;
  }

  /** The levels whose use may differ from the ledger's. */
  public Set<Team> charged() {
    return uses.keySet();
  }

  /** Tells of each level whose use may have changed since the last call. */
  public void takeRecharged(Consumer<Team> level) {
    if (!recharged.isEmpty()) {
      recharged.forEach(level);
      recharged.clear();
    }
  }

  /** A point that {@link #undo} can go back to. */
  public int mark() {
    return steps.size();
  }

  public void undo(int mark) {
    while (steps.size() > mark) {
      Step step = steps.remove(steps.size() - 1);
      change(step.worker, step.position, -step.sign);
    }
  }

  /** Puts workers that the draft removed back where they run, if all of them still fit there. */
  public boolean restore(List<Worker> workers) {
    int mark = mark();
    for (Worker worker : workers) {
      if (!room(worker.node()).fits(worker.shape(), worker.devices())) {
        undo(mark);
        return false;
      }
      add(worker);
    }
    return mayKeep(workers, mark);
  }

  /** Gives the job the workers that it needs from free room, or none. */
  public boolean place(Need need) {
    if ((long) need.workers() * need.shape().leastMilli() > capacity.freeMilli()
        || !need.isAllowed()) {
      return false;
    }
    Job job = need.job();
    passedOver = false;
    List<Fit> fits = placer.place(request(need, node -> isFirstChoice(job, node)));
    if (fits.isEmpty() && passedOver && job.attempts().hasNodesToAvoid()) {
      fits = placer.place(request(need, node -> !job.attempts().avoids(node)));
    }
    if (fits.isEmpty() && passedOver) {
      fits = placer.place(request(need, node -> true));
    }
    return seat(need, fits);
  }

  /** As {@link #place}, and then each of the job's roles. */
  public boolean placeWithRoles(Need need) {
    if (need.job().spec().roles().isEmpty()) {
      return place(need);
    }
    int mark = mark();
    if (place(need)
        && laterRoles(need.job()).allMatch(role -> role.stream().anyMatch(this::place))) {
      return true;
    }
    undo(mark);
    return false;
  }

  /** The options of each role, worked out only when those before it have been placed. */
  public Stream<List<Need>> laterRoles(Job job) {
    List<JobSpec.Role> roles = job.spec().roles();
    return IntStream.range(0, roles.size())
        .mapToObj(role -> Need.options(this, job, role + 1, roles.get(role).count()));
  }

  public Request request(Need need, Predicate<Node> also) {
    Job job = need.job();
    List<Worker> peers = workers(job);
    boolean packed = job.spec().topology() == Topology.PACKED && job.bag() == null;
    List<String> preferred =
        packed && !peers.isEmpty()
            ? peers.stream()
                .map(worker -> worker.node().name())
                .distinct()
                .limit(Limits.LIST_ITEMS)
                .toList()
            : job.spec().preferred();
    return new Request(
        need.shape(),
        need.workers(),
        job.spec().topology(),
        preferred,
        host -> {
          Node node = pool.node(host);
          return need.allows(node) && also.test(node);
        },
        pool.position().draw() * 31 + job.arrival() + peers.size(),
        need.shape().isShare()
            ? peers.stream().map(peer -> new Fit(peer.node().host(), peer.devices())).toList()
            : List.of());
  }

  /**
   * Gives the job the workers that a placer found for it, unless a rule objects to them as they
   * turn out.
   */
  public boolean seat(Need need, List<Fit> fits) {
    Job job = need.job();
    BitSet indexes = new BitSet();
    job.live().forEach(worker -> indexes.set(worker.slot().index(), !workers(job).isEmpty()));
    workers(job).forEach(worker -> indexes.set(worker.slot().index()));
    int mark = mark();
    List<Worker> workers = new ArrayList<>(fits.size());
    for (Fit fit : fits) {
      Node node = pool.node(fit.host());
      int index = indexes.nextClearBit(0);
      indexes.set(index);
      Worker worker = new Worker(job, node, slot(need, index, node, fit.devices()));
      workers.add(worker);
      add(worker);
    }
    if (fits.isEmpty() || !mayKeep(workers, mark)) {
      return false;
    }
    if (need.lane() == 0 || job.bag() != null) {
      plan(job).placedFor(need);
    }
    return true;
  }

  /**
   * Takes a worker's room on its node alone or, with -1, gives it back. {@link #undo} does not know
   * of it.
   */
  public void occupy(Worker worker, int sign) {
    Node node = worker.node();
    Space space =
        sign > 0
            ? room(node).minus(worker.shape(), worker.devices())
            : room(node).plus(worker.shape(), worker.devices());
    rooms.put(node, new Room(space, assignmentBytes(node) + (long) sign * worker.bytes()));
    if (node.takesWork()) {
      capacity.set(capacity.hosts().get(node.host().index()), space);
    }
  }

  /** Counts the need against its team and its group, as if it had found room. */
  public void assume(Need need) {
    charge(need.job(), need.model(), need.milli());
    groupChanges.merge(group(need.job()), 1, Integer::sum);
  }

  /** As {@link #occupy}, for its team alone. */
  public void charge(Worker worker, int sign) {
    charge(worker.job(), worker.model(), (long) sign * worker.slot().totalMilli());
  }

  private void charge(Job job, String model, long milli) {
    for (Team level : job.team().levels()) {
      uses.put(level, use(level).plus(model, milli));
      recharged.add(level);
    }
  }

  private boolean mayKeep(List<Worker> added, int mark) {
    for (Worker worker : added) {
      if (!Need.toKeep(this, worker).isAllowed()) {
        undo(mark);
        return false;
      }
    }
    return true;
  }

  /** Room that is free now, on a node that has given no trouble and that the job need not leave. */
  private boolean isFirstChoice(Job job, Node node) {
    boolean first =
        !node.hasStoppingWorkers()
            && !node.flaps().isFlapping(pool.nowMs())
            && !job.attempts().avoids(node)
            && !BookedNode.wouldStop(pool, job, node);
    passedOver |= !first;
    return first;
  }

  private static Slot slot(Need need, int index, Node node, int[] devices) {
    String[] uuids = new String[devices.length];
    Arrays.setAll(uuids, i -> node.device(devices[i]).uuid());
    Shape shape = need.shape();
    int memoryMib = shape.isShare() ? node.device(devices[0]).memoryMib() : 0;
    return new Slot(
        index,
        need.lane(),
        node.name(),
        List.of(uuids),
        shape.isShare() ? shape.milliOn(memoryMib) : shape.milli(),
        shape.isShare() ? shape.memoryMibOn(memoryMib) : 0);
  }

  private void add(Worker worker) {
    take(new Step(worker, workers(worker.job()).size(), 1));
  }

  private void take(Step step) {
    steps.add(step);
    change(step.worker, step.position, step.sign);
  }

  private void change(Worker worker, int position, int sign) {
    changes++;
    Job job = worker.job();
    List<Worker> workers = plan(job).workers;
    if (sign > 0) {
      workers.add(position, worker);
    } else {
      workers.remove(position);
    }
    if (job.isAdmitted()) {
      changedWorkers
          .computeIfAbsent(worker.node(), node -> new ArrayList<>())
          .add(new Step(worker, position, sign));
    }
    occupy(worker, sign);
    charge(worker, sign);
    if (workers.size() == job.live().size() - (sign > 0 ? 0 : 1)) {
      shrunk -= sign;
    }
    if (workers.size() == (sign > 0 ? 1 : 0) && !job.spec().group().isEmpty()) {
      groupChanges.merge(group(job), sign, Integer::sum);
    }
  }
}
