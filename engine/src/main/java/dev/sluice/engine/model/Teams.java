package dev.sluice.engine.model;

import static java.util.Objects.requireNonNull;

import dev.sluice.cluster.JobSpec;
import dev.sluice.cluster.OnStop;
import dev.sluice.config.Quota;
import dev.sluice.config.Settings;
import dev.sluice.state.PastUse;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A pool's teams and their users, and what each has borrowed in the past. */
public final class Teams {
  private final Pool pool;

  /** Every level that has jobs. */
  private final Map<String, Team> byKey = new HashMap<>();

  private final Map<String, Team> leaves = new TreeMap<>();
  private final Collection<Team> view = Collections.unmodifiableCollection(leaves.values());
  private final List<Sketch> sketches = new ArrayList<>();
  private final Set<Team> stale = new LinkedHashSet<>();
  private final Map<String, PastUse> pastUse = new HashMap<>();

  Teams(Pool pool, List<PastUse> stored) {
    this.pool = pool;
    stored.forEach(use -> pastUse.put(use.team(), use));
  }

  /** The leaves that have jobs, by name. */
  public Collection<Team> all() {
    return view;
  }

  /** One for each leaf, in no order. */
  public List<Sketch> sketches() {
    stale.forEach(this::sketch);
    stale.clear();
    return Collections.unmodifiableList(sketches);
  }

  public Sketch sketch(Team leaf) {
    if (leaf.sketchIsStale) {
      leaf.sketchIsStale = false;
      sketches.set(leaf.position, Sketch.of(pool, leaf));
    }
    return sketches.get(leaf.position);
  }

  /** Has its sketch made anew when it is next needed. */
  public void outdate(Team leaf) {
    if (!leaf.sketchIsStale) {
      leaf.sketchIsStale = true;
      stale.add(leaf);
    }
  }

  /** Of two rivals, the one with less has the better claim. */
  public double share(Outlook outlook, Team team) {
    return (outlook.use(team).borrowedMilli() + pastMilli(team)) / team.quota().weight();
  }

  /** The leaf that such a job would join, if it has jobs. */
  public @Nullable Team leafOf(JobSpec spec) {
    return byKey.get(areConfigured() ? Team.key(spec.team(), spec.user()) : "");
  }

  public boolean areConfigured() {
    return !pool.settings().teams().isEmpty();
  }

  /**
   * The configured teams and, where there are any, the others that have jobs; by name, and without
   * users.
   */
  public List<Team> known() {
    List<Team> teams = new ArrayList<>(areConfigured() ? byKey.values() : List.of());
    teams.removeIf(Team::isUser);
    pool.settings()
        .teams()
        .forEach(
            (name, quota) -> {
              if (!byKey.containsKey(name)) {
                teams.add(new Team(name, null, quota, null));
              }
            });
    teams.sort(Team.BY_NAME);
    return teams;
  }

  /** The topmost teams with jobs that have a guarantee, or a team below them that has one. */
  public Set<Team> guaranteedRoots() {
    Set<Team> roots = new LinkedHashSet<>();
    for (String name : pool.settings().teams().keySet()) {
      Team team = byKey.get(name);
      if (team != null && team.hasGuarantee()) {
        roots.add(team.root());
      }
    }
    return roots;
  }

  /** The guarantees within the team's, as if they were in use. */
  public TeamUse passedDown(Team team) {
    Map<String, Quota> terms = pool.settings().teams();
    TeamUse use = TeamUse.none(team.quota());
    for (Map.Entry<String, Quota> other : terms.entrySet()) {
      boolean nextBelow =
          Quota.ancestry(terms, other.getKey()).stream()
              .skip(1)
              .filter(above -> quota(above).totalGuaranteeMilli() > 0)
              .limit(1)
              .anyMatch(team.name()::equals);
      if (nextBelow) {
        use = use.plus(TeamUse.OTHER_MODELS, other.getValue().guaranteeMilli());
        for (Map.Entry<String, Long> model : other.getValue().guaranteeMilliByModel().entrySet()) {
          use = use.plus(model.getKey(), model.getValue());
        }
      }
    }
    return use;
  }

  /** How many jobs wait, at this level or below. */
  public int waiting(Team team) {
    return team.leaves().stream()
        .flatMap(leaf -> leaf.buckets.values().stream())
        .mapToInt(Bucket::size)
        .sum();
  }

  /**
   * Its mean borrowing. Worked out once for each moment, since every comparison of teams asks for
   * it.
   */
  public double pastMilli(Team team) {
    if (team.pastAtMs != pool.nowMs()) {
      PastUse use = team.past;
      team.pastAtMs = pool.nowMs();
      team.pastMilli =
          use == null ? 0 : use.meanMilliAt(pool.nowMs(), pool.get(Settings.USE_HALF_LIFE_MS));
    }
    return team.pastMilli;
  }

  List<PastUse> pastUse() {
    return pastUse.values().stream().sorted(Comparator.comparing(PastUse::team)).toList();
  }

  void clear() {
    byKey.clear();
    leaves.clear();
    sketches.clear();
    stale.clear();
  }

  void enlist(Job job) {
    String team = areConfigured() ? job.spec().team() : "";
    String user = areConfigured() ? job.spec().user() : null;
    Team leaf = leafOf(job.spec());
    job.team = leaf != null ? leaf : newLeaf(team, user);
    job.team.levels().forEach(level -> level.jobs++);
    if (job.spec().onStop() == OnStop.NEVER) {
      job.team.guarantor().unstoppable.add(job);
    }
  }

  private Team newLeaf(String team, @Nullable String user) {
    List<String> names = Quota.ancestry(pool.settings().teams(), team);
    Team level = null;
    for (int i = names.size() - 1; i >= 0; i--) {
      level = level(names.get(i), null, quota(names.get(i)), level);
    }
    Team leaf =
        user == null ? requireNonNull(level) : level(team, user, quota(team).ofUser(), level);
    leaf.levels().forEach(above -> above.leaves.add(leaf));
    leaves.put(leaf.key(), leaf);
    leaf.position = sketches.size();
    sketches.add(new Sketch(leaf, false, null, null));
    outdate(leaf);
    // It may no longer be alone.
    outdate(leaf.root().leaves.get(0));
    return leaf;
  }

  private Team level(String name, @Nullable String user, Quota quota, @Nullable Team parent) {
    Team level =
        byKey.computeIfAbsent(Team.key(name, user), key -> new Team(name, user, quota, parent));
    level.past = pastUse.get(level.key());
    return level;
  }

  private Quota quota(String team) {
    return pool.settings().teams().getOrDefault(team, Quota.DEFAULT);
  }

  void forget(Job job) {
    if (job.spec().onStop() == OnStop.NEVER) {
      job.team.guarantor().unstoppable.remove(job);
    }
    if (job.team.jobs == 1) {
      removeLeaf(job.team);
    }
    for (Team level : job.team.levels()) {

      if (--level.jobs == 0) {
        byKey.remove(level.key());

        if (!pool.settings().teams().containsKey(level.key())) {
          pastUse.remove(level.key());
        }
      }
    }
  }

  private void removeLeaf(Team leaf) {
    leaves.remove(leaf.key());
    leaf.levels().forEach(level -> level.leaves.remove(leaf));
    leaf.root().leaves.stream().limit(1).forEach(this::outdate);
    stale.remove(leaf);
    sketches.get(sketches.size() - 1).leaf().position = leaf.position;
    Collections.swap(sketches, leaf.position, sketches.size() - 1);
    sketches.remove(sketches.size() - 1);
  }

  /** Call after a change of settings. */
  void readAllMeters() {
    pastUse
        .keySet()
        .removeIf(key -> !byKey.containsKey(key) && !pool.settings().teams().containsKey(key));
    view.forEach(this::readMeters);
  }

  void readMeters(Team leaf) {
    for (Team level : areConfigured() ? leaf.levels() : List.<Team>of()) {
      PastUse use = level.past != null ? level.past : new PastUse(level.key(), pool.nowMs(), 0, 0);
      long borrowedMilli = level.charge.borrowedMilli();
      if (use.borrowedMilli() != borrowedMilli && !(level.isUser() && pool.isInFormat1())) {
        level.past =
            use.borrowing(borrowedMilli, pool.nowMs(), pool.get(Settings.USE_HALF_LIFE_MS));
        pastUse.put(level.key(), level.past);
      }
    }
  }
}
