package dev.sluice.engine;

import static java.util.Objects.requireNonNull;

import dev.sluice.cluster.Rank;
import dev.sluice.config.Spans;
import dev.sluice.message.Cause;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The pool's jobs in the orders that a round needs. It is derived from the jobs alone: whatever
 * changes one calls {@link #touch}, and {@link #refresh} files it again.
 */
final class Index {
  /** The values that a job was filed under, which must not change while it is in a sorted set. */
  static final class Keys {
    boolean idle;
    int priority;
    Rank rank = Rank.BY_ARRIVAL;
    Cause cause = Cause.NONE;
    long startedMs;
    long waitingSinceMs;
    long dueMs;
    @Nullable Bucket bucket;
    final List<Set<Job>> sets = new ArrayList<>(4);
  }

  /** Idle jobs last; then by priority, the policy's rank and arrival. */
  static final Comparator<Job> LINE_ORDER =
      (a, b) -> {
        Keys x = keys(a);
        Keys y = keys(b);
        int order = byStanding(x, y);
        order = order != 0 ? order : x.rank.compareTo(y.rank);
        return order != 0 ? order : Long.compare(a.arrival, b.arrival);
      };

  /** The end of the line first, but jobs that would lose their work after those that would not. */
  static final Comparator<Job> VICTIM_ORDER =
      (a, b) -> {
        int order = byStanding(keys(b), keys(a));
        order = order != 0 ? order : Boolean.compare(b.resumes(), a.resumes());
        order =
            order != 0 || a.resumes() ? order : Long.compare(keys(b).startedMs, keys(a).startedMs);
        return order != 0 ? order : LINE_ORDER.compare(b, a);
      };

  /** Admitted jobs whose rank changes as they run. */
  final NavigableSet<Job> drifting = new TreeSet<>(Job.BY_ARRIVAL);

  /** Started, with nothing promised, and able to gain or lose single workers. */
  final NavigableSet<Job> resizable = new TreeSet<>(LINE_ORDER);

  final NavigableSet<Job> promised = new TreeSet<>(LINE_ORDER);
  final NavigableSet<Job> stopping = new TreeSet<>(Job.BY_ARRIVAL);
  final NavigableSet<Job> moving = new TreeSet<>(Job.BY_ARRIVAL);
  final NavigableSet<Job> rescued = new TreeSet<>(Job.BY_ARRIVAL);
  final NavigableSet<Job> claimants = new TreeSet<>(Job.BY_ARRIVAL);

  /** Those still running on the strength of a claim. */
  final NavigableSet<Job> favoured = new TreeSet<>(Job.BY_ARRIVAL);

  /** Those that lack only room. */
  final NavigableSet<Job> longestWaiting = new TreeSet<>(by(job -> keys(job).waitingSinceMs));

  /** Finished and released, and so free to be forgotten. */
  final NavigableSet<Job> finished = new TreeSet<>(by(job -> job.finishedMs));

  private final NavigableSet<Job> byDeadline = new TreeSet<>(by(job -> keys(job).dueMs));
  private final List<Job> stale = new ArrayList<>();
  private final Pool pool;
  private int waiting;

  Index(Pool pool) {
    this.pool = pool;
  }

  static Keys keys(Job job) {
    return requireNonNull(job.keys);
  }

  int waiting() {
    return waiting;
  }

  long nextDeadlineMs() {
    return byDeadline.isEmpty() ? Spans.NEVER : keys(byDeadline.first()).dueMs;
  }

  /** The jobs with a deadline that has come, in order of arrival. */
  List<Job> due() {
    refresh();
    List<Job> due = new ArrayList<>();
    for (Job job : byDeadline) {
      if (keys(job).dueMs > pool.nowMs) {
        break;
      }
      due.add(job);
    }
    due.sort(Job.BY_ARRIVAL);
    return due;
  }

  void touch(Job job) {
    if (!job.stale) {
      job.stale = true;
      stale.add(job);
    }
  }

  void refresh() {
    for (Job job : stale) {
      Bucket old = withdraw(job);
      file(job);
      dropIfEmpty(job.team, old);
      job.stale = false;
    }
    stale.clear();
  }

  void forget(Job job) {
    refresh();
    withdraw(job);
  }

  private @Nullable Bucket withdraw(Job job) {
    Keys keys = job.keys;
    if (keys == null) {
      return null;
    }
    keys.sets.forEach(set -> set.remove(job));
    keys.sets.clear();
    Bucket bucket = keys.bucket;
    if (bucket != null) {
      bucket.remove(job, keys.cause);
      keys.bucket = null;
      waiting--;
    }
    return bucket;
  }

  private static void dropIfEmpty(Team team, @Nullable Bucket bucket) {
    if (bucket != null && bucket.jobs.isEmpty()) {
      team.buckets.remove(bucket.key);
    }
  }

  private void file(Job job) {
    Keys keys = job.keys != null ? job.keys : new Keys();
    job.keys = keys;
    keys.idle = job.grade.idle();
    keys.priority = job.priority;
    keys.rank = pool.policy.rank(job);
    keys.cause = job.cause;
    keys.startedMs = job.startedMs;
    keys.waitingSinceMs = job.waitingSinceMs;
    keys.dueMs = Deadlines.next(pool, job);
    if (job.isWaiting()) {
      keys.bucket =
          job.team.buckets.computeIfAbsent(Bucket.Key.of(job, pool.ask(job)), Bucket::new);
      keys.bucket.add(job, job.cause);
      waiting++;
    }
    boolean settled = job.isStarted() && job.planned == 0;
    fileIf(keys.dueMs < Spans.NEVER, job, byDeadline);
    fileIf(job.isAdmitted() && pool.policy.needsDurations(), job, drifting);
    fileIf(settled && job.isResizable(), job, resizable);
    fileIf(
        settled && Displacement.safeUntilMs(pool, job) <= pool.lastRoundMs,
        job,
        job.team.displaceable);
    fileIf(job.planned > 0, job, promised);
    fileIf(job.stopping > 0, job, stopping);
    fileIf(job.moving, job, moving);
    fileIf(job.outcome == null && job.grade.isRescued() && !job.cause.parks(), job, rescued);
    fileIf(job.claim != null, job, claimants);
    fileIf(job.isAdmitted() && job.favouredUntilMs > pool.lastRoundMs, job, favoured);
    fileIf(job.isWaiting() && !job.cause.parks(), job, longestWaiting);
    fileIf(job.outcome != null && job.workers.isEmpty(), job, finished);
  }

  private static void fileIf(boolean belongs, Job job, Set<Job> set) {
    if (belongs) {
      set.add(job);
      keys(job).sets.add(set);
    }
  }

  private static int byStanding(Keys a, Keys b) {
    return a.idle != b.idle
        ? Boolean.compare(a.idle, b.idle)
        : Integer.compare(b.priority, a.priority);
  }

  private static Comparator<Job> by(ToLongFunction<Job> key) {
    return (a, b) -> {
      int order = Long.compare(key.applyAsLong(a), key.applyAsLong(b));
      return order != 0 ? order : Long.compare(a.arrival, b.arrival);
    };
  }
}
