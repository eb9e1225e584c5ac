package dev.sluice.engine.model;

import dev.sluice.cluster.Capacity;
import dev.sluice.cluster.Gauge;
import dev.sluice.cluster.Hardware;
import dev.sluice.cluster.Heartbeat;
import dev.sluice.cluster.Host;
import dev.sluice.cluster.Phase;
import dev.sluice.cluster.Shape;
import dev.sluice.cluster.Space;
import dev.sluice.cluster.WorkerReport;
import dev.sluice.config.Mutator;
import dev.sluice.config.Settings;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The one place where room and quota are counted. Each is counted twice: as the scheduler wants it,
 * which is the {@link Outlook} that drafts begin from, and as nodes hold it, which is what a start
 * must fit.
 */
public final class Ledger implements Outlook {
  private final Pool pool;
  private final Capacity capacity = new Capacity();

  private long inventory;

  Ledger(Pool pool) {
    this.pool = pool;
  }

  /** Rises when what the nodes in service could hold changes. */
  public long inventory() {
    return inventory;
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
    return node.target;
  }

  @Override
  public long assignmentBytes(Node node) {
    return node.targetBytes;
  }

  @Override
  public TeamUse use(Team team) {
    return team.target;
  }

  @Override
  public List<Worker> workers(Job job) {
    return job.live();
  }

  @Override
  public int admittedInGroup(Job job) {
    return pool.groups.admitted(job);
  }

  /** Enters a new worker. Whatever chose its place, it cannot overbook it. */
  @Mutator
  public void promise(Worker worker) {
    size(worker);
    requireRoom(worker.node().target, worker);
    worker.job().workers.add(worker);
    worker.node().add(worker);
    count(worker, null, Phase.PLANNED);
  }

  @Mutator
  public void start(Worker worker, long attempt, long deadlineMs) {
    requireRoom(worker.node().free, worker);
    worker.node().remove(worker);
    worker.attempt = attempt;
    worker.node().add(worker);
    move(worker, Phase.STARTING, deadlineMs);
  }

  /** Format 1 sized a share anew whenever its device's memory changed. */
  private void size(Worker worker) {
    Shape asked = worker.job().spec().shape(worker.slot().lane());
    worker.shape = pool.isInFormat1() ? asked : asked.sizedAs(worker.slot());
  }

  private static void requireRoom(Space room, Worker worker) {
    if (!room.fits(worker.shape(), worker.devices)) {
      throw new IllegalStateException(worker.job().id() + " would overbook " + worker.slot());
    }
  }

  @Mutator
  public void remove(Worker worker) {
    worker.job().workers.remove(worker);
    worker.node().remove(worker);
    count(worker, worker.phase, null);
  }

  @Mutator
  public void move(Worker worker, Phase phase, long deadlineMs) {
    worker.deadlineMs = deadlineMs;
    Phase old = worker.phase;
    worker.phase = phase;
    count(worker, old, phase);
  }

  /** Logs the job's nodes as changed, since it has become easier or harder to displace. */
  void noteStanding(Job job) {
    for (Worker worker : job.live) {
      if (worker.node().takesWork) {
        capacity.set(worker.node().host, worker.node().target);
      }
    }
  }

  /** Counts the workers of a job that is new to its team. Their nodes have counted them already. */
  void enlist(Job job) {
    job.live.clear();
    job.planned = 0;
    job.stopping = 0;
    job.workers.forEach(worker -> countForJob(worker, null, worker.phase));
  }

  /** Counts a node's room afresh, after a change in anything but its own workers. */
  @Mutator
  public void survey(Node node) {
    Heartbeat heartbeat = node.heartbeat();
    node.numberDevices();
    List<Hardware.Gpu> gpus =
        heartbeat.devices().stream()
            .map(device -> new Hardware.Gpu(device.model(), device.memoryMib()))
            .toList();
    Space whenEmpty =
        Space.empty(
            new Hardware(heartbeat.cpuMilli(), heartbeat.memoryMib(), gpus, heartbeat.resources()));
    for (int device = 0; device < gpus.size(); device++) {
      whenEmpty =
          node.problem(node.device(device)).isEmpty()
              ? whenEmpty
              : whenEmpty.minusDevice(device, Shape.WHOLE, 0);
    }
    node.vacated = whenEmpty.minus(heartbeat.taken(), node.numbers(heartbeat.taken().devices()));
    node.free = withoutIntruders(node, node.vacated);
    node.target = node.free;
    node.targetBytes = 0;
    node.heldBytes = 0;
    node.stopping = 0;
    boolean tookWork = node.takesWork;
    node.takesWork = false;
    for (Worker worker : node.workers()) {
      size(worker);
      worker.devices = node.numbers(worker.slot().devices());
      worker.onFaultyDevice =
          worker.devices.length < worker.slot().devices().size()
              || Arrays.stream(worker.devices)
                  .mapToObj(node::device)
                  .anyMatch(device -> !device.healthy() || node.watch(device.uuid()).faulty());
      countOnNode(worker, null, worker.phase);
    }
    node.takesWork =
        node.isInService()
            && !node.report().silent()
            && heartbeat.problem().isEmpty()
            && !heartbeat.leaving();
    Host host =
        new Host(
            node.name(),
            heartbeat.rack(),
            heartbeat.labels(),
            heartbeat.taints(),
            whenEmpty,
            node.target);
    if (tookWork && node.takesWork && node.host.isLike(host)) {
      capacity.set(node.host, node.target);
      return;
    }
    withdraw(node);
    node.host = host;
    if (node.takesWork) {
      capacity.add(node.host);
    }
  }

  void withdraw(Node node) {
    capacity.remove(node.name());
    inventory++;
  }

  /** What is in use by something other than our workers counts as taken. */
  private Space withoutIntruders(Node node, Space whenEmpty) {
    Space space = whenEmpty;
    for (WorkerReport stray : node.strays()) {
      for (int device : node.numbers(stray.devices())) {
        space = space.minusDevice(device, Shape.WHOLE, 0);
      }
    }
    // An adviser's workers are imaginary, so all memory in use would look foreign to it.
    for (Gauge gauge : pool.is(Settings.ADVISE_ONLY) ? List.<Gauge>of() : node.report().gauges()) {
      for (int device :
          gauge.foreignMemoryMib() > 0 ? node.numbers(List.of(gauge.uuid())) : new int[0]) {
        long memoryMib = Math.max(gauge.foreignMemoryMib(), node.device(device).memoryMib());
        int milli =
            (int) ((Shape.WHOLE * (long) gauge.foreignMemoryMib() + memoryMib - 1) / memoryMib);
        space = space.minusDevice(device, milli, gauge.foreignMemoryMib());
      }
    }
    return space;
  }

  private void count(Worker worker, @Nullable Phase from, @Nullable Phase to) {
    countOnNode(worker, from, to);
    countForJob(worker, from, to);
    pool.touch(worker.node());
  }

  private void countOnNode(Worker worker, @Nullable Phase from, @Nullable Phase to) {
    Node node = worker.node();
    int stopping = is(to, Phase.STOPPING) - is(from, Phase.STOPPING);
    int present = exists(to) - exists(from);
    int held = present - is(to, Phase.PLANNED) + is(from, Phase.PLANNED);
    node.stopping += stopping;
    countInTarget(worker, present - stopping);
    node.free = taken(node.free, worker, held);
    node.heldBytes += (long) held * worker.bytes();
  }

  private void countForJob(Worker worker, @Nullable Phase from, @Nullable Phase to) {
    Job job = worker.job();
    int stopping = is(to, Phase.STOPPING) - is(from, Phase.STOPPING);
    int planned = is(to, Phase.PLANNED) - is(from, Phase.PLANNED);
    long charged = (long) exists(to) - exists(from) - is(to, Phase.LOST) + is(from, Phase.LOST);
    job.stopping += stopping;
    job.planned += planned;
    for (Team level : job.team.levels()) {
      level.target =
          level.target.plus(worker.model(), (charged - stopping) * worker.slot().totalMilli());
      level.charge =
          level.charge.plus(worker.model(), (charged - planned) * worker.slot().totalMilli());
    }
    boolean wasLive = from != null && from.isLive();
    if (wasLive != (to != null && to.isLive())) {
      int admitted = job.live.isEmpty() ? 0 : 1;
      if (wasLive) {
        job.live.remove(worker);
      } else {
        job.live.add(worker);
      }
      pool.groups.count(job, (job.live.isEmpty() ? 0 : 1) - admitted);
    }
  }

  private void countInTarget(Worker worker, int sign) {
    Node node = worker.node();
    node.target = taken(node.target, worker, sign);
    node.targetBytes += (long) sign * worker.bytes();
    if (sign != 0 && node.takesWork) {
      capacity.set(node.host, node.target);
    }
  }

  private static Space taken(Space space, Worker worker, int sign) {
    return sign == 0
        ? space
        : sign > 0
            ? space.minus(worker.shape(), worker.devices)
            : space.plus(worker.shape(), worker.devices);
  }

  private static int is(@Nullable Phase phase, Phase which) {
    return phase == which ? 1 : 0;
  }

  private static int exists(@Nullable Phase phase) {
    return phase == null ? 0 : 1;
  }
}
