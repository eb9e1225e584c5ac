package dev.sluice.engine.model;

import dev.sluice.cluster.JobSpec;
import dev.sluice.cluster.OnStop;
import dev.sluice.cluster.Shape;
import dev.sluice.cluster.Topology;
import dev.sluice.config.Settings;
import dev.sluice.message.Cause;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Waiting jobs of one team that ask for the same, so that if one cannot start, none behind it can.
 */
public final class Bucket {
  /**
   * All that decides whether a job can start, but its team and its rank. A rule that looks at
   * anything else must add it here.
   *
   * @param group empty unless the group is limited
   * @param team empty unless a window is for a team, which it may be even where none are configured
   * @param timeLimitMs -1 for a job that can be stopped at any time, which needs no limit to
   *     backfill
   */
  public record Key(
      Shape shape,
      int workers,
      int minWorkers,
      Topology topology,
      int priority,
      boolean idle,
      String group,
      int groupLimit,
      long timeLimitMs,
      int bytes,
      boolean oneModel,
      boolean stoppable,
      List<String> features,
      boolean mayDisplace,
      List<JobSpec.Role> roles,
      String team) {
    static Key of(Pool pool, Job job) {
      JobSpec spec = job.spec();
      return new Key(
          spec.shape(),
          pool.ask(job),
          spec.minWorkers(),
          spec.topology(),
          job.priority(),
          job.grade().idle(),
          spec.groupLimit() == 0 ? "" : spec.group(),
          spec.groupLimit(),
          backfillMs(pool, job),
          job.bytes(),
          spec.keepsToOneModel(),
          spec.onStop() != OnStop.NEVER,
          spec.features(),
          spec.mayDisplace(),
          spec.roles(),
          pool.windows().areForTeams() ? spec.team() : "");
    }

    static long backfillMs(Pool pool, Job job) {
      return StopCost.isAlwaysLow(job) && pool.is(Settings.PREEMPTION) ? -1 : job.timeLimitMs();
    }
  }

  private final Team team;
  private final Key key;

  // From the key, since rounds look at these for every bucket.
  private final int priority;
  private final long milli;

  private final NavigableSet<Job> jobs = new TreeSet<>(JobOrder.FILED);
  private final NavigableSet<Job> untold = new TreeSet<>(JobOrder.ARRIVAL);
  private final int[] byCause = new int[Cause.values().length];
  private @Nullable Job first;

  /** By model, for one inventory of the pool. */
  private final Map<String, Boolean> fitsWhenEmpty = new HashMap<>(2);

  private long judgedInventory = -1;
  private long explainedInventory = -1;
  private boolean searchedInVain;

  /** In the pool's list of buckets. */
  int position;

  Bucket(Team team, Key key) {
    this.team = team;
    this.key = key;
    priority = key.priority();
    milli = (long) key.workers() * key.shape().leastMilli();
  }

  public Team team() {
    return team;
  }

  public Key key() {
    return key;
  }

  public int priority() {
    return priority;
  }

  /** The least that each of its jobs needs, roles aside. */
  public long gpuMilli() {
    return milli;
  }

  public int size() {
    return jobs.size();
  }

  /** In line order. */
  public Stream<Job> jobs() {
    return jobs.stream();
  }

  public Job first() {
    if (first == null) {
      first = jobs.first();
    }
    return first;
  }

  public @Nullable Job after(Job job) {
    return jobs.higher(job);
  }

  /** Those that have not been told why they wait. */
  public Stream<Job> untold() {
    return untold.stream();
  }

  /** How many of its jobs were last told this. */
  @SuppressWarnings("EnumOrdinal")
  public int told(Cause cause) {
    return byCause[cause.ordinal()];
  }

  /** Whether the last search for victims on its behalf failed. No decision may depend on it. */
  public boolean wasSearchedInVain() {
    return searchedInVain;
  }

  public void noteSearch(boolean inVain) {
    searchedInVain = inVain;
  }

  /** Whether it was found to have nothing more to be told, and is unchanged since. */
  public boolean isExplained(long inventory) {
    return explainedInventory == inventory;
  }

  public void noteExplained(long inventory) {
    explainedInventory = inventory;
  }

  /** Remembers the judgement, which may look at every node, until the inventory changes. */
  public boolean fitsWhenEmpty(String model, long inventory, BooleanSupplier judgement) {
    if (judgedInventory != inventory) {
      judgedInventory = inventory;
      fitsWhenEmpty.clear();
    }
    Boolean fits = fitsWhenEmpty.get(model);
    if (fits == null) {
      fits = judgement.getAsBoolean();
      fitsWhenEmpty.put(model, fits);
    }
    return fits;
  }

  @SuppressWarnings("EnumOrdinal")
  void add(Job job, Cause cause) {
    jobs.add(job);
    changed();
    byCause[cause.ordinal()]++;
    if (cause == Cause.NONE) {
      untold.add(job);
    }
  }

  @SuppressWarnings("EnumOrdinal")
  void remove(Job job, Cause cause) {
    jobs.remove(job);
    changed();
    byCause[cause.ordinal()]--;
    untold.remove(job);
  }

  private void changed() {
    first = null;
    explainedInventory = -1;
    team.lineIsSorted = false;
  }
}
