package dev.sluice.engine.round.admit;

import static java.util.Objects.requireNonNull;

import dev.sluice.engine.model.Bucket;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.JobOrder;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Sketch;
import dev.sluice.engine.model.Team;
import dev.sluice.engine.round.draft.Draft;
import dev.sluice.engine.rules.StrictOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The order in which waiting jobs are offered room: those with a reservation, those within their
 * team's guarantee, and then the rest. Among teams it goes by priority and then by share, which
 * moves as jobs are served in the draft.
 */
public final class Line {
  /** Gives jobs their turns. */
  public interface Server {
    /** Whether the job was served. If not, the rest of its bucket is skipped. */
    boolean serve(Job job, boolean guaranteedOnly);

    /** A quick look: false only if {@link #serve} would refuse it as the draft stands. */
    boolean mightServe(Job job, boolean guaranteedOnly);

    /** The same for all the jobs of a user. */
    boolean mightServe(Sketch.Wants wants);
  }

  /** How many times as many steps in vain it takes until the next look at all that are left. */
  private static final int PATIENCE = 4;

  private static final Comparator<Place> LAST_FIRST = (a, b) -> JobOrder.LINE.compare(b.job, a.job);

  private record Place(Job job, @Nullable Bucket bucket) {}

  /**
   * A team or a user, which stands among its rivals for the first job below it. It also stands for
   * the levels below it that have no rivals.
   */
  private static final class Level {
    final Team team;
    final @Nullable Level parent;

    /** A leaf has places, the last first, and any other has levels below it. */
    final List<Place> places = new ArrayList<>();

    @Nullable Queue<Level> below;
    @Nullable Job first;
    double share;

    Level(Team team, @Nullable Level parent) {
      this.team = team;
      this.parent = parent;
    }
  }

  private final Pool pool;
  private final Draft draft;
  private final Map<Team, Level> levels = new HashMap<>();
  private final List<Level> leaves = new ArrayList<>();
  private final Queue<Level> top = new PriorityQueue<>(Line::compare);
  private final Latecomers latecomers;
  private final Set<Team> loaded = new HashSet<>();
  private List<Place> refused = List.of();

  public Line(Draft draft) {
    this.pool = draft.pool();
    this.draft = draft;
    this.latecomers = new Latecomers(pool);
  }

  public void serve(Server server) {
    List<Job> reserving = pool.index().reserving();
    reserving.forEach(job -> server.serve(job, false));
    reserving.forEach(job -> job.team().root().leaves().forEach(this::load));
    if (pool.teams().areConfigured()) {
      // Other teams could not be served in this walk, and have no bearing on its order.
      pool.teams().guaranteedRoots().forEach(root -> root.leaves().forEach(this::load));
      List<Place> left = walk(server, true);
      Collections.reverse(left);
      left.forEach(this::queue);
    }
    for (Sketch sketch : pool.teams().sketches()) {
      Sketch.Wants wants = sketch.wants();
      if (wants != null && sketch.alone()) {
        latecomers.add(sketch.leaf(), wants);
      } else if (wants != null) {
        load(sketch.leaf());
      }
    }
    draft.charged().forEach(this::load);
    refused = walk(server, false);
  }

  /** The buckets that still have jobs which were not served, in the order of those. */
  List<Bucket> refused() {
    pool.teams().all().forEach(this::load);
    return Stream.concat(refused.stream(), leaves.stream().flatMap(leaf -> leaf.places.stream()))
        .sorted(LAST_FIRST.reversed())
        .map(Place::bucket)
        .filter(Objects::nonNull)
        .toList();
  }

  /** Gives a job that the draft has displaced a turn of its own. */
  void rejoin(Job job) {
    queue(new Place(job, null));
  }

  /** Goes on until nobody who is left could be served, and returns those that were refused. */
  private List<Place> walk(Server server, boolean guaranteedOnly) {
    List<Place> left = new ArrayList<>();
    int woken = 0;
    int lookAt = 1;
    while (true) {
      draft.takeRecharged(this::recharge);
      Team late = nextLatecomer();
      if (late != null) {
        woken++;
        load(late);
        // A fresh sketch will tell its turn more closely.
        pool.teams().outdate(late);
      } else if (top.isEmpty()) {
        return left;
      } else {
        takeTurn(server, guaranteedOnly, left);
      }
      if (left.size() + woken >= lookAt) {
        if (!isAnyLeftFor(server, guaranteedOnly)) {
          return left;
        }
        lookAt = PATIENCE * (left.size() + woken);
      }
    }
  }

  private void takeTurn(Server server, boolean guaranteedOnly, List<Place> left) {
    Level leaf = top.element();
    while (leaf.below != null) {
      leaf = leaf.below.element();
    }
    Place place = leaf.places.remove(leaf.places.size() - 1);
    if (!draft.workers(place.job).isEmpty() || server.serve(place.job, guaranteedOnly)) {
      Job next = place.bucket == null ? null : place.bucket.after(place.job);
      if (next != null) {
        insert(leaf, new Place(next, place.bucket));
      }
    } else {
      left.add(place);
      if (StrictOrder.holdsUpOthers(draft, place.job)) {
        left.addAll(leaf.places);
        leaf.places.clear();
      }
    }
    refile(leaf);
  }

  private boolean isAnyLeftFor(Server server, boolean guaranteedOnly) {
    draft.takeRecharged(this::recharge);
    for (Level leaf : leaves) {
      for (Place place : leaf.places) {
        if (server.mightServe(place.job, guaranteedOnly) || !draft.workers(place.job).isEmpty()) {
          return true;
        }
      }
    }
    return latecomers.anyMatch(
        (leaf, wants) ->
            server.mightServe(wants)
                && !loaded.contains(leaf)
                && leaf.line().stream()
                    .anyMatch(bucket -> server.mightServe(bucket.first(), false)));
  }

  private void recharge(Team team) {
    load(team);
    Level level = levels.get(team);
    if (level != null && level.share != pool.teams().share(draft, team)) {
      refile(level);
    }
  }

  private @Nullable Team nextLatecomer() {
    Level first = top.peek();
    return first == null
        ? latecomers.takeAheadOf(null, 0)
        : latecomers.takeAheadOf(first.first, first.share);
  }

  private static int compare(Level one, Level other) {
    Job a = requireNonNull(one.first);
    Job b = requireNonNull(other.first);
    boolean equals = a.priority() == b.priority() && a.grade().idle() == b.grade().idle();
    int byShare = equals ? Double.compare(one.share, other.share) : 0;
    return byShare != 0 ? byShare : JobOrder.LINE.compare(a, b);
  }

  /** Puts the team's own jobs in line, once. */
  private void load(Team team) {
    List<Bucket> line = team.line();
    if (!line.isEmpty() && loaded.add(team)) {
      Level leaf = level(team, 0);
      for (int i = line.size() - 1; i >= 0; i--) {
        insert(leaf, new Place(line.get(i).first(), line.get(i)));
      }
      refile(leaf);
    }
  }

  private void queue(Place place) {
    Level leaf = level(place.job.team(), 0);
    insert(leaf, place);
    refile(leaf);
  }

  private static void insert(Level leaf, Place place) {
    List<Place> places = leaf.places;
    boolean isFirst =
        places.isEmpty() || LAST_FIRST.compare(places.get(places.size() - 1), place) < 0;
    int found = isFirst ? places.size() : Collections.binarySearch(places, place, LAST_FIRST);
    places.add(found < 0 ? -found - 1 : found, place);
  }

  private void refile(Level changed) {
    for (Level level = changed; level != null; level = level.parent) {
      Queue<Level> rivals = level.parent == null ? top : requireNonNull(level.parent.below);
      if (level.first != null) {
        rivals.remove(level);
      }
      if (level.below != null) {
        level.first = level.below.isEmpty() ? null : level.below.element().first;
      } else {
        level.first = level.places.isEmpty() ? null : level.places.get(level.places.size() - 1).job;
      }
      level.share = pool.teams().share(draft, level.team);
      if (level.first != null) {
        rivals.add(level);
      }
    }
  }

  /** What stands for the leaf's level of this number, counted from the leaf. */
  private Level level(Team leaf, int number) {
    List<Team> teams = leaf.levels();
    int size = teams.get(number).leaves().size();
    int above = number + 1;
    while (above < teams.size() && teams.get(above).leaves().size() == size) {
      above++;
    }
    Team team = teams.get(above - 1);
    Level level = levels.get(team);
    if (level == null) {
      level = new Level(team, above < teams.size() ? level(leaf, above) : null);
      levels.put(team, level);
      if (number == 0) {
        leaves.add(level);
      } else {
        level.below = new PriorityQueue<>(Line::compare);
      }
    }
    return level;
  }
}
