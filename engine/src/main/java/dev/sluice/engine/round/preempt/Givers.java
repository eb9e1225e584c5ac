package dev.sluice.engine.round.preempt;

import static java.util.Objects.requireNonNull;

import dev.sluice.engine.model.Bucket;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.JobIndex;
import dev.sluice.engine.model.JobOrder;
import dev.sluice.engine.model.Sketch;
import dev.sluice.engine.model.Team;
import dev.sluice.engine.model.TeamUse;
import dev.sluice.engine.model.Teams;
import dev.sluice.engine.round.draft.Draft;
import dev.sluice.engine.rules.Need;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The users who have jobs that may be displaced, by team, so that one look rules out a team with
 * all its users. It holds for one draft.
 */
public final class Givers {
  /** Some of those users, and what the most exposed of them would give. */
  private static final class Users {
    final List<Team> leaves = new ArrayList<>();
    int lowestPriority = Integer.MAX_VALUE;

    boolean anyOwedNothing;

    /** The most that any rival would still have borrowed, for its weight, after the least loss. */
    double largestShare = Double.NEGATIVE_INFINITY;

    long measuredAt = -1;

    void add(Team leaf, Sketch.Gives gives) {
      leaves.add(leaf);
      lowestPriority = Math.min(lowestPriority, gives.priority());
      anyOwedNothing |= gives.owedNothing();
    }

    /** Whether neither a priority nor a fair share could take anything from them. */
    boolean areSafeFrom(int priority, double shareAfterwards) {
      return !anyOwedNothing && priority <= lowestPriority && shareAfterwards > largestShare;
    }
  }

  private final Draft draft;
  private final JobIndex index;
  private final Teams teams;
  private final Users all = new Users();

  // Filled when first needed.
  private final Map<Team, Users> byTeam = new LinkedHashMap<>();
  private final Map<Team, List<Team>> teamsByRoot = new HashMap<>();

  private final Map<Team, LeastLoss> losses = new HashMap<>();

  private boolean anySearchFailed;
  private @Nullable Need lastInVain;
  private long lastInVainAt;

  public Givers(Draft draft) {
    this.draft = draft;
    this.index = draft.pool().index();
    this.teams = draft.pool().teams();
    for (Sketch sketch : teams.sketches()) {
      Sketch.Gives gives = sketch.gives();
      if (gives != null) {
        all.add(sketch.leaf(), gives);
        double share = sketch.alone() ? gives.share() : shareAfterLoss(sketch.leaf().root());
        all.largestShare = Math.max(all.largestShare, share);
      }
    }
  }

  /** As for a need, for all the jobs of a user who is alone and whom the draft has not charged. */
  public boolean haveNothingFor(Sketch.Wants wants) {
    measureAll();
    return !mayHaveSpareWorkers()
        && !wants.outranksOwn()
        && all.areSafeFrom(wants.priority(), wants.leastShare());
  }

  /** A quick look: true only if a search would find nobody to offer. */
  public boolean haveNothingFor(Need need) {
    Job job = need.job();
    Team own = job.team();
    if (mayHaveSpareWorkers()
        || job.reservation() != null
        || (own.hasVictims() && JobOrder.LINE.compare(job, index.firstVictim(own)) < 0)) {
      return false;
    }
    if (lastInVain != null && lastInVainAt == draft.changes() && areAlike(lastInVain, need)) {
      return true;
    }
    measureFor(own);
    boolean nothing = !anyOtherMightGive(need);
    lastInVain = nothing ? need : null;
    lastInVainAt = draft.changes();
    return nothing;
  }

  /**
   * Whether a search may be worth it. Ask before each, while the draft holds none of its offers.
   */
  boolean mightServe(Need need) {
    measureFor(need.job().team());
    // Most searches succeed, and keeping up a ceiling would only slow those.
    return !anySearchFailed || !need.isStart() || draft.mightFitNow(need.job());
  }

  void searched(Need need, boolean served) {
    anySearchFailed |= !served;
    Bucket bucket = need.job().bucket();
    if (bucket != null) {
      bucket.noteSearch(!served);
    }
  }

  /** The leaves that might give the need something, by name. Its own is one if it has victims. */
  List<Team> to(Need need) {
    Team own = need.job().team();
    boolean leftToItsKin = !need.isGuaranteed() && isSafe(all, own.root(), need);
    if (leftToItsKin && own.root().leaves().size() == 1) {
      return own.hasVictims() ? List.of(own) : List.of();
    }
    group();
    List<Team> leaves = new ArrayList<>();
    for (Team team :
        leftToItsKin ? teamsByRoot.getOrDefault(own.root(), List.of()) : byTeam.keySet()) {
      Users users = requireNonNull(byTeam.get(team));
      if (team == teamOf(own) && isSafe(users, own, need)) {
        if (own.hasVictims()) {
          leaves.add(own);
        }
      } else if (users.anyOwedNothing
          || own.levels().contains(team)
          || Displacement.mayGive(need, team, users.lowestPriority)) {
        for (Team leaf : users.leaves) {
          Sketch.Gives first = requireNonNull(teams.sketch(leaf).gives());
          if (leaf == own
              || first.owedNothing()
              || Displacement.mayGive(need, leaf, first.priority())) {
            leaves.add(leaf);
          }
        }
      }
    }
    return leaves;
  }

  /** Whether a priority, a guarantee, a share or idleness might let the need shrink some job. */
  boolean mightShrinkFor(Need need) {
    Team own = need.job().team();
    Sketch.Gives ofOwn = teams.sketch(own).gives();
    return index.mayGrowWithoutGpus()
        || (ofOwn != null && (ofOwn.idle() || ofOwn.priority() < need.job().priority()))
        || anyOtherMightGive(need);
  }

  private boolean anyOtherMightGive(Need need) {
    return to(need).size() > (need.job().team().hasVictims() ? 1 : 0);
  }

  private boolean mayHaveSpareWorkers() {
    return index.hasOversized() || index.mayGrowWithoutGpus();
  }

  Iterable<Job> byLeastLoss(Team leaf) {
    return losses.computeIfAbsent(leaf, unused -> new LeastLoss(draft.pool(), leaf));
  }

  /** In all that {@link #to} looks at. */
  private static boolean areAlike(Need a, Need b) {
    return a.job().team() == b.job().team()
        && a.job().priority() == b.job().priority()
        && a.job().grade().idle() == b.job().grade().idle()
        && a.milli() == b.milli()
        && a.model().equals(b.model())
        && a.shape().needsMoreThanGpus() == b.shape().needsMoreThanGpus();
  }

  private boolean isSafe(Users users, Team taker, Need need) {
    return users.areSafeFrom(
        need.job().priority(), draft.use(taker).shareWith(need.model(), need.milli()));
  }

  private void measureFor(Team own) {
    measureAll();
    if (own.root().leaves().size() > 1) {
      group();
      Users fellows = byTeam.get(teamOf(own));
      if (fellows != null && fellows.measuredAt != draft.changes()) {
        fellows.measuredAt = draft.changes();
        fellows.largestShare =
            fellows.leaves.stream().mapToDouble(this::shareAfterLoss).max().orElseThrow();
      }
    }
  }

  /** It only rises, which at worst costs a search. */
  private void measureAll() {
    if (all.measuredAt != draft.changes()) {
      all.measuredAt = draft.changes();
      for (Team level : draft.charged()) {
        if (level.hasVictims() || level.leaves().size() > 1) {
          all.largestShare = Math.max(all.largestShare, shareAfterLoss(level.root()));
        }
      }
    }
  }

  private void group() {
    if (byTeam.isEmpty()) {
      all.leaves.sort(Team.BY_NAME);
      for (Team leaf : all.leaves) {
        Users users = byTeam.computeIfAbsent(teamOf(leaf), team -> new Users());
        users.add(leaf, requireNonNull(teams.sketch(leaf).gives()));
      }
      for (Team team : byTeam.keySet()) {
        teamsByRoot.computeIfAbsent(team.root(), root -> new ArrayList<>(1)).add(team);
      }
    }
  }

  private Team teamOf(Team leaf) {
    return leaf.levels().get(teams.areConfigured() ? 1 : 0);
  }

  private double shareAfterLoss(Team level) {
    return draft.use(level).shareWith(TeamUse.OTHER_MODELS, -1);
  }
}
