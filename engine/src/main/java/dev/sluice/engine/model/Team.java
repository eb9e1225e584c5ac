package dev.sluice.engine.model;

import dev.sluice.config.Quota;
import dev.sluice.state.PastUse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One level of the tree of teams. Jobs belong to the leaves, one for each user of a team, and count
 * at every level above. Where no teams are configured, one nameless leaf has every job.
 */
public final class Team {
  public static final Comparator<Team> BY_NAME = Comparator.comparing(Team::key);

  /** A job's team until it is enlisted. */
  static final Team NONE = new Team("", null, Quota.DEFAULT, null);

  private final String name;
  private final @Nullable String user;
  private final String key;
  private final Quota quota;
  private final List<Team> levels;
  private final Team root;
  private final boolean guaranteed;
  private final boolean limited;
  private final boolean namesModels;
  final Map<Bucket.Key, Bucket> buckets = new HashMap<>();
  private final List<Bucket> line = new ArrayList<>(1);
  private final List<Bucket> lineView = Collections.unmodifiableList(line);
  boolean lineIsSorted;
  final NavigableSet<Job> displaceable = new TreeSet<>(JobOrder.FILED_VICTIMS);
  final List<Team> leaves = new ArrayList<>();
  private final List<Team> leavesView = Collections.unmodifiableList(leaves);
  final Set<Job> unstoppable = new HashSet<>();
  final NavigableSet<Job> withoutGpus = new TreeSet<>(JobOrder.ARRIVAL);
  // By priority, at this level and below. Only a limit needs them.
  private final NavigableMap<Integer, Long> waitingBuckets = new TreeMap<>();
  private final NavigableMap<Integer, Long> liveMilli = new TreeMap<>();

  TeamUse target;
  TeamUse charge;
  int jobs;
  int unfinished;

  /** In the pool's list of sketches, if it is a leaf. */
  int position;

  boolean sketchIsStale;
  @Nullable PastUse past;
  long pastAtMs = -1;
  double pastMilli;

  Team(String name, @Nullable String user, Quota quota, @Nullable Team parent) {
    this.name = name;
    this.user = user;
    this.levels =
        Stream.concat(Stream.of(this), parent == null ? Stream.empty() : parent.levels.stream())
            .toList();
    this.root = parent == null ? this : parent.root;
    this.key = key(name, user);
    this.quota = quota;
    this.guaranteed = quota.totalGuaranteeMilli() > 0 || (parent != null && parent.guaranteed);
    this.limited = quota.hasLimit() || (parent != null && parent.limited);
    this.namesModels = quota.namesModels() || (parent != null && parent.namesModels);
    this.target = TeamUse.none(quota);
    this.charge = target;
  }

  /** For a user, that of the team. */
  public String name() {
    return name;
  }

  /** "team red", or "user ann of team red". */
  public String title() {
    return (user == null ? "" : user.isEmpty() ? "the unnamed user of " : "user " + user + " of ")
        + "team "
        + name;
  }

  /** What its past use is stored under. No name has a line break. */
  static String key(String name, @Nullable String user) {
    return user == null ? name : name + "\n" + user;
  }

  String key() {
    return key;
  }

  boolean isUser() {
    return user != null;
  }

  /** This and the teams above it, from here up. */
  public List<Team> levels() {
    return levels;
  }

  /** The leaves with jobs at this level or below, in no order. */
  public List<Team> leaves() {
    return leavesView;
  }

  /**
   * Those of its levels that the other is not within. Room that passes between the two leaves or
   * enters these.
   */
  public List<Team> levelsApartFrom(Team other) {
    if (!isKinOf(other)) {
      return levels;
    }
    int mine = levels.size();
    for (int theirs = other.levels.size();
        mine > 0 && theirs > 0 && levels.get(mine - 1) == other.levels.get(theirs - 1);
        theirs--) {
      mine--;
    }
    return levels.subList(0, mine);
  }

  /** The level at which it competes with the other: the highest that they do not have in common. */
  public Team rivalOf(Team other) {
    return isKinOf(other) ? levels.get(Math.max(0, levelsApartFrom(other).size() - 1)) : root;
  }

  /** Whether some limit could cover both. */
  public boolean isKinOf(Team other) {
    return root() == other.root();
  }

  public Team root() {
    return root;
  }

  /** Whether any of its levels has a guarantee. */
  public boolean hasGuarantee() {
    return guaranteed;
  }

  /** Whether any has a limit. */
  public boolean hasLimit() {
    return limited;
  }

  /** Whether any has terms for single models. */
  public boolean namesModels() {
    return namesModels;
  }

  /** Whether the terms at any of its levels pass the test. */
  public boolean hasTerms(Predicate<Quota> test) {
    for (Team level : levels) {
      if (test.test(level.quota)) {
        return true;
      }
    }
    return false;
  }

  public Quota quota() {
    return quota;
  }

  /** What its workers hold now. An {@link Outlook} says what they will. */
  public TeamUse charge() {
    return charge;
  }

  public int unfinished() {
    return unfinished;
  }

  /** Its jobs that are {@linkplain Job#isDisplaceable displaceable}, in no order. */
  public Collection<Job> displaceable() {
    return Collections.unmodifiableCollection(displaceable);
  }

  public boolean hasVictims() {
    return !displaceable.isEmpty();
  }

  /**
   * The nearest of its levels that has a guarantee; for want of any, its team. More than that would
   * be taken from the team's siblings.
   */
  public Team guarantor() {
    return levels.stream()
        .filter(level -> level.quota.totalGuaranteeMilli() > 0)
        .findFirst()
        .orElse(levels.get(isUser() ? 1 : 0));
  }

  /** The jobs that can never be stopped and of which it is the guarantor, in no order. */
  public Set<Job> unstoppable() {
    return Collections.unmodifiableSet(unstoppable);
  }

  /** False only for a user all of whose jobs that may be displaced hold GPUs. */
  public boolean mayGiveWithoutGpus() {
    return !isUser() || !withoutGpus.isEmpty();
  }

  /** Of the waiting jobs at this level or below. It must {@linkplain #hasLimit have a limit}. */
  public int highestWaitingPriority() {
    return waitingBuckets.isEmpty() ? Integer.MIN_VALUE : waitingBuckets.lastKey();
  }

  /** Likewise, what their live workers take that this priority could never stop. */
  public long milliSafeFrom(int priority) {
    long milli = 0;
    for (long each : liveMilli.tailMap(priority).values()) {
      milli += each;
    }
    return milli;
  }

  /** Its buckets, in the order of their first jobs. */
  public List<Bucket> line() {
    if (!lineIsSorted) {
      line.sort((a, b) -> JobOrder.FILED.compare(a.first(), b.first()));
      lineIsSorted = true;
    }
    return lineView;
  }

  void add(Bucket bucket) {
    buckets.put(bucket.key(), bucket);
    line.add(bucket);
    tally(level -> level.waitingBuckets, bucket.priority(), 1);
  }

  void remove(Bucket bucket) {
    buckets.remove(bucket.key());
    line.remove(bucket);
    tally(level -> level.waitingBuckets, bucket.priority(), -1);
  }

  void countLive(int priority, long milli) {
    tally(level -> level.liveMilli, priority, milli);
  }

  private void tally(Function<Team, Map<Integer, Long>> counts, int priority, long change) {
    for (Team level : limited && change != 0 ? levels : List.<Team>of()) {
      counts.apply(level).merge(priority, change, (a, b) -> a + b == 0 ? null : a + b);
    }
  }
}
