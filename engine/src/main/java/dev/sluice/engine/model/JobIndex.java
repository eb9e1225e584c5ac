package dev.sluice.engine.model;

import static java.util.Objects.requireNonNull;

import dev.sluice.cluster.Rank;
import dev.sluice.config.Mutator;
import dev.sluice.config.Settings;
import dev.sluice.config.Spans;
import dev.sluice.message.Cause;
import dev.sluice.pipeline.Dependencies;
import dev.sluice.pipeline.Stage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The pool's jobs in the orders that a round needs. It is derived from the jobs alone: whatever
 * changes one calls {@link #touch}, and {@link #refresh} files it again.
 */
public final class JobIndex {
  /** The values that a job was filed under, which must not change while it is in a sorted set. */
  static final class Keys {
    boolean idle;
    int priority;
    boolean stoppable;
    boolean takesTurns;
    Rank rank = Rank.BY_ARRIVAL;

    /** Set while its rank falls as it runs, so that the one above is only a bound. */
    @Nullable JobIndex driftsIn;

    Cause cause = Cause.NONE;
    long startedMs;
    long waitingSinceMs;
    long dueMs;
    long liveMilli;
    @Nullable Bucket bucket;
    Bucket.@Nullable Key bucketKey;
    int memberships;
    boolean admitted;
    boolean stale;
    boolean dropped;
    @Nullable Stage stage;
  }

  // The sets that a job is in, as bits.
  private static final int DEADLINE = 1;

  private static final int RESIZABLE = 1 << 1;
  static final int DISPLACEABLE = 1 << 2;
  private static final int PROMISED = 1 << 3;
  private static final int STOPPING = 1 << 4;
  private static final int MOVING = 1 << 5;
  private static final int DISPLACEABLE_WITHOUT_GPUS = 1 << 6;
  private static final int RESERVING = 1 << 7;
  private static final int FAVOURED = 1 << 8;
  private static final int LONGEST_WAITING = 1 << 9;
  private static final int FINISHED = 1 << 10;
  private static final int SHRINKABLE = 1 << 11;
  private static final int BEGINNING = 1 << 12;
  private static final int REPLACING = 1 << 13;
  private static final int RESIZABLE_WITHOUT_GPUS = 1 << 14;
  private static final int OVERSIZED = 1 << 15;
  private static final int IN_LINE_ORDER =
      RESIZABLE | SHRINKABLE | OVERSIZED | DISPLACEABLE | PROMISED;

  /**
   * A replica that has run goes before all of its priority, or its long service would starve it.
   */
  private static final Rank RECOVERING = new Rank(Integer.MIN_VALUE, 0, 0);

  private final NavigableSet<Job> resizable = new TreeSet<>(JobOrder.FILED);

  private final NavigableSet<Job> resizableWithoutGpus = new TreeSet<>(JobOrder.ARRIVAL);
  private final NavigableSet<Job> shrinkable = new TreeSet<>(JobOrder.FILED);

  private final NavigableSet<Job> oversized = new TreeSet<>(JobOrder.FILED);
  private final NavigableSet<Job> promised = new TreeSet<>(JobOrder.FILED);
  private final NavigableSet<Job> stopping = new TreeSet<>(JobOrder.ARRIVAL);
  private final NavigableSet<Job> moving = new TreeSet<>(JobOrder.ARRIVAL);
  private final NavigableSet<Job> reserving = new TreeSet<>(JobOrder.ARRIVAL);

  private final NavigableSet<Job> favoured = new TreeSet<>(JobOrder.ARRIVAL);

  private final NavigableSet<Job> longestWaiting =
      new TreeSet<>((a, b) -> by(a.keys.waitingSinceMs, b.keys.waitingSinceMs, a, b));

  /** Finished and released, and so free to be forgotten. */
  final NavigableSet<Job> finished =
      new TreeSet<>((a, b) -> by(a.finishedMs(), b.finishedMs(), a, b));

  private final NavigableSet<Job> byDeadline =
      new TreeSet<>((a, b) -> by(a.keys.dueMs, b.keys.dueMs, a, b));
  private final NavigableSet<Job> beginning =
      new TreeSet<>((a, b) -> by(a.gate().beginMs(), b.gate().beginMs(), a, b));
  private final NavigableSet<Job> replacing = new TreeSet<>(JobOrder.ARRIVAL);
  private final Dependencies<Job> dependencies;
  private final List<Job> stale = new ArrayList<>();
  private final List<Bucket> buckets = new ArrayList<>();
  private final Pool pool;
  private final boolean timesWaits;
  private int waiting;
  private int admitted;
  private int gated;

  JobIndex(Pool pool) {
    this.pool = pool;
    dependencies = new Dependencies<>(pool::findJob, this::touch);
    timesWaits = pool.get(Settings.STARVATION_WAIT_MS) < Spans.NEVER;
  }

  public int admitted() {
    return admitted;
  }

  public int waiting() {
    return waiting;
  }

  /** Of all teams, in no order. */
  public List<Bucket> buckets() {
    return Collections.unmodifiableList(buckets);
  }

  /** Unfinished jobs that have yet to join the line. */
  public int gated() {
    return gated;
  }

  public Dependencies<Job> dependencies() {
    return dependencies;
  }

  /** Those that wait only for a time of the broker's clock, the earliest first. */
  public SortedSet<Job> beginning() {
    return Collections.unmodifiableSortedSet(beginning);
  }

  /** Replicas that have a successor, or need one. */
  public List<Job> replacing() {
    return List.copyOf(replacing);
  }

  Rank rank(Job job) {
    return job.spec().service() && job.stage() == Stage.STARTED
        ? RECOVERING
        : pool.policy().rank(job);
  }

  /** Started, with nothing promised, and able to gain or lose single workers; in no order. */
  public Collection<Job> resizable() {
    return Collections.unmodifiableCollection(resizable);
  }

  /** Whether any of those might grow with no GPU free. */
  public boolean mayGrowWithoutGpus() {
    return !resizableWithoutGpus.isEmpty();
  }

  /** Whether any has more than it {@linkplain Pool#keeps keeps}. */
  public boolean hasOversized() {
    return !oversized.isEmpty();
  }

  /** The ones that do, the last in line first. */
  public Iterable<Job> oversized() {
    return () -> lastFirst(oversized.descendingSet());
  }

  /** The ones that have or ask more than their minimum, the last in line first. */
  public Iterable<Job> shrinkable() {
    return () -> lastFirst(shrinkable.descendingSet());
  }

  /** The leaf's {@linkplain Job#isDisplaceable displaceable} jobs, the first to go first. */
  public Iterable<Job> victims(Team leaf) {
    return () -> lastFirst(leaf.displaceable);
  }

  /** The first of those, of which there must be one. */
  public Job firstVictim(Team leaf) {
    Job first = leaf.displaceable.first();
    return first.keys.driftsIn == null ? first : requireNonNull(settle(leaf.displaceable::first));
  }

  /** In line order. */
  public List<Job> promised() {
    return promised.isEmpty() ? List.of() : promised.stream().sorted(JobOrder.LINE).toList();
  }

  /** Those that have a reservation. */
  public List<Job> reserving() {
    return List.copyOf(reserving);
  }

  /** Those still running on the strength of one. */
  public List<Job> favoured() {
    return List.copyOf(favoured);
  }

  /** Those that lack only room, if a rule cares how long they have. */
  public Collection<Job> longestWaiting() {
    return Collections.unmodifiableCollection(longestWaiting);
  }

  public int stopping() {
    return stopping.size();
  }

  public int moving() {
    return moving.size();
  }

  public long nextDeadlineMs() {
    return byDeadline.isEmpty() ? Spans.NEVER : byDeadline.first().keys.dueMs;
  }

  /** The jobs with a deadline that has come, in order of arrival. */
  public List<Job> due() {
    if (nextDeadlineMs() > pool.nowMs()) {
      return List.of();
    }
    List<Job> due = new ArrayList<>();
    for (Job job : byDeadline) {
      if (job.keys.dueMs > pool.nowMs()) {
        break;
      }
      due.add(job);
    }
    due.sort(JobOrder.ARRIVAL);
    return due;
  }

  /**
   * Ranks only fall between filings, so a job that is still last in line once it is ranked afresh
   * really is last. Those further in are ranked only when a search gets that far.
   */
  private Iterator<Job> lastFirst(NavigableSet<Job> jobs) {
    if (!pool.policy().needsDurations() || jobs.isEmpty()) {
      return Collections.unmodifiableSet(jobs).iterator();
    }
    return Stream.iterate(
            settle(jobs::first), Objects::nonNull, job -> settle(() -> jobs.higher(job)))
        .iterator();
  }

  private @Nullable Job settle(Supplier<@Nullable Job> next) {
    Job job = next.get();
    while (job != null && job.rank().compareTo(job.keys.rank) != 0) {
      int moved = job.keys.memberships & IN_LINE_ORDER;
      leave(job, moved);
      job.keys.rank = job.rank();
      enter(job, moved);
      job = next.get();
    }
    return job;
  }

  void touch(Job job) {
    if (!job.keys.stale) {
      job.keys.stale = true;
      stale.add(job);
    }
  }

  @Mutator
  public void refresh() {
    if (stale.isEmpty()) {
      return;
    }
    // Filing one job may touch those that wait for it.
    for (int i = 0; i < stale.size(); i++) {
      Job job = stale.get(i);
      job.keys.stale = false;
      if (!job.keys.dropped) {
        restage(job, job.stage());
        file(job);
      }
    }
    stale.clear();
  }

  void rekey(Job job) {
    job.keys.bucketKey = null;
    touch(job);
  }

  /** Forgets a job that is in no line and has no workers. */
  void drop(Job job) {
    job.keys.dropped = true;
    leave(job, job.keys.memberships);
    countLive(job, -1);
    restage(job, null);
  }

  private void restage(Job job, @Nullable Stage stage) {
    Stage old = job.keys.stage;
    if (old != stage) {
      job.keys.stage = stage;
      gated +=
          !job.isGated()
              ? 0
              : (stage == Stage.UNSTARTED ? 1 : 0) - (old == Stage.UNSTARTED ? 1 : 0);
      dependencies.move(job, old, stage);
    }
  }

  private void leave(Job job, int memberships) {
    for (int left = memberships; left != 0; left &= left - 1) {
      set(job, Integer.lowestOneBit(left)).remove(job);
    }
  }

  private void enter(Job job, int memberships) {
    for (int left = memberships; left != 0; left &= left - 1) {
      set(job, Integer.lowestOneBit(left)).add(job);
    }
  }

  /** Takes the job out of each set that it leaves or moves within, and no other. */
  private void file(Job job) {
    pool.teams().outdate(job.team);
    Keys keys = job.keys;
    Rank rank = rank(job);
    long dueMs = Deadlines.next(pool, job);
    int wanted = memberships(job, dueMs);
    boolean restanding = keys.idle != job.grade().idle() || keys.priority != job.priority();
    boolean reranked = restanding || keys.rank.compareTo(rank) != 0;
    int moved =
        (reranked ? IN_LINE_ORDER : 0)
            | (keys.startedMs != job.startedMs() ? DISPLACEABLE : 0)
            | (keys.waitingSinceMs != job.waitingSinceMs() ? LONGEST_WAITING : 0)
            | (keys.dueMs != dueMs ? DEADLINE : 0);
    int kept = keys.memberships & wanted & ~moved;
    leave(job, keys.memberships & ~kept);
    boolean stoppable = pool.isStoppable(job);
    boolean takesTurns = StopCost.takesTurns(job);
    if (restanding
        || keys.stoppable != stoppable
        || keys.takesTurns != takesTurns
        || ((keys.memberships ^ wanted) & (DISPLACEABLE | RESIZABLE)) != 0) {
      pool.ledger().noteStanding(job);
    }
    Bucket.Key key = keys.bucketKey;
    boolean rekeyed =
        key == null || restanding || key.timeLimitMs() != Bucket.Key.backfillMs(pool, job);
    Bucket old = keys.bucket;
    if (old != null && (!job.isWaiting() || rekeyed || reranked || keys.cause != job.cause())) {
      old.remove(job, keys.cause);
      keys.bucket = null;
      waiting--;
    }

    countLive(job, -1);
    keys.idle = job.grade().idle();
    keys.priority = job.priority();
    keys.stoppable = stoppable;
    keys.takesTurns = takesTurns;
    keys.rank = rank;
    keys.driftsIn = job.isAdmitted() && pool.policy().needsDurations() ? this : null;
    keys.cause = job.cause();
    keys.startedMs = job.startedMs();
    keys.waitingSinceMs = job.waitingSinceMs();
    keys.dueMs = dueMs;
    keys.memberships = wanted;
    keys.liveMilli = job.team.hasLimit() ? Worker.milli(job.live) : 0;
    countLive(job, 1);
    admitted += (job.isAdmitted() ? 1 : 0) - (keys.admitted ? 1 : 0);
    keys.admitted = job.isAdmitted();
    keys.bucketKey = key == null || rekeyed ? Bucket.Key.of(pool, job) : key;

    enter(job, wanted & ~kept);
    if (job.isWaiting() && keys.bucket == null) {
      keys.bucket = old != null && !rekeyed ? old : bucket(job.team, keys.bucketKey);
      keys.bucket.add(job, job.cause());
      waiting++;
    }
    if (old != null && old.size() == 0) {
      discard(old);
    }
  }

  private void countLive(Job job, int sign) {
    boolean yields = job.keys.stoppable && pool.is(Settings.PREEMPTION);
    job.team.countLive(yields ? job.keys.priority : Integer.MAX_VALUE, sign * job.keys.liveMilli);
  }

  private Bucket bucket(Team team, Bucket.Key key) {
    Bucket bucket = team.buckets.get(key);
    if (bucket == null) {
      bucket = new Bucket(team, key);
      team.add(bucket);
      bucket.position = buckets.size();
      buckets.add(bucket);
    }
    return bucket;
  }

  private void discard(Bucket bucket) {
    bucket.team().remove(bucket);
    buckets.get(buckets.size() - 1).position = bucket.position;
    Collections.swap(buckets, bucket.position, buckets.size() - 1);
    buckets.remove(buckets.size() - 1);
  }

  private int memberships(Job job, long dueMs) {
    boolean settled = job.isStarted() && job.planned == 0;
    boolean resizes = settled && job.isResizable();
    boolean shrinks = resizes && Math.max(job.live.size(), pool.ask(job)) > job.spec().minWorkers();
    boolean displaceable = settled && Deadlines.safeUntilMs(pool, job) <= pool.lastRoundMs();

    boolean active = job.outcome() == null && !job.cause().parks();
    return (dueMs < Spans.NEVER ? DEADLINE : 0)
        | (resizes ? RESIZABLE : 0)
        | (resizes && job.mayLackGpus() ? RESIZABLE_WITHOUT_GPUS : 0)
        | (shrinks ? SHRINKABLE : 0)
        | (resizes && job.live.size() > pool.keeps(job) ? OVERSIZED : 0)
        | (displaceable ? DISPLACEABLE : 0)
        | (displaceable && job.mayLackGpus() ? DISPLACEABLE_WITHOUT_GPUS : 0)
        | (job.planned > 0 ? PROMISED : 0)
        | (job.stopping > 0 ? STOPPING : 0)
        | (job.isMoving() ? MOVING : 0)
        | (job.reservation != null ? RESERVING : 0)
        | (job.isAdmitted() && job.favouredUntilMs() > pool.lastRoundMs() ? FAVOURED : 0)
        | (active && job.isWaiting() && timesWaits ? LONGEST_WAITING : 0)
        | (job.outcome() != null && job.workers.isEmpty() && !dependencies.isNeeded(job)
            ? FINISHED
            : 0)
        | (job.isBarred() && Deadlines.obstacle(pool, job) == Cause.BEGIN_TIME ? BEGINNING : 0)
        | (job.spec().service()
                && job.outcome() == null
                && (!job.successor().isEmpty() || job.live.stream().anyMatch(Worker::isDrained))
            ? REPLACING
            : 0);
  }

  private Set<Job> set(Job job, int membership) {
    return switch (membership) {
      case DEADLINE -> byDeadline;

      case RESIZABLE -> resizable;
      case RESIZABLE_WITHOUT_GPUS -> resizableWithoutGpus;
      case OVERSIZED -> oversized;
      case SHRINKABLE -> shrinkable;
      case DISPLACEABLE_WITHOUT_GPUS -> job.team.withoutGpus;
      case DISPLACEABLE -> job.team.displaceable;
      case PROMISED -> promised;
      case STOPPING -> stopping;
      case MOVING -> moving;
      case RESERVING -> reserving;
      case FAVOURED -> favoured;
      case LONGEST_WAITING -> longestWaiting;
      case BEGINNING -> beginning;
      case REPLACING -> replacing;
      default -> finished;
    };
  }

  private static int by(long aKey, long bKey, Job a, Job b) {
    return aKey != bKey ? Long.compare(aKey, bKey) : Long.compare(a.arrival(), b.arrival());
  }
}
