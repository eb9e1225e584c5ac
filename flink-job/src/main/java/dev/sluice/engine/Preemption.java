package dev.sluice.engine;

import dev.sluice.config.Settings;
import dev.sluice.message.Cause;
import dev.sluice.state.StoredJob;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;

/** Chooses, in order of least harm, whom to offer to an {@link Eviction} for a waiting job. */
final class Preemption {
  /** One team's running jobs, the first to go first. */
  private static final class Tail {
    final Team team;
    final Iterator<Job> rest;
    Job next;

    Tail(Team team) {
      this.team = team;
      this.rest = team.displaceable.iterator();
      this.next = rest.next();
    }
  }

  private final Pool pool;
  private final Need need;
  private final boolean guaranteed;
  private final Eviction eviction;
  private final Set<Job> offered = new HashSet<>();

  Preemption(Pool pool, Draft draft, Need need) {
    this.pool = pool;
    this.need = need;
    this.guaranteed = need.isGuaranteed();
    this.eviction = new Eviction(pool, draft, need);
  }

  static boolean isAllowed(Pool pool, Draft draft) {
    return pool.is(Settings.PREEMPTION)
        && draft.disrupted() < pool.settings.get(Settings.PREEMPTION_BUDGET);
  }

  /** Whether the need now has its workers. */
  boolean run(Consumer<Job> stopped) {
    shrinkEach(
        pool::ask,
        (job, workers) ->
            job.team == need.job().team || Displacement.areBorrowed(workers)
                ? Cause.ELASTICITY
                : Cause.NONE);
    shrinkEach(job -> job.spec.minWorkers(), this::shrinkRule);
    stopFromTheEnd();
    stopOnClaimedNodes();
    return eviction.carryOut(stopped);
  }

  private void shrinkEach(ToIntFunction<Job> least, BiFunction<Job, List<Worker>, Cause> rule) {
    for (Job job : pool.index.resizable.descendingSet()) {
      if (eviction.isEnough()) {
        return;
      }
      if (job != need.job() && Displacement.isStoppable(pool, job)) {
        eviction.shrink(job, least.applyAsInt(job), workers -> rule.apply(job, workers));
      }
    }
  }

  /** A policy admits a job at the size it asks or not at all, so queue order shrinks nobody. */
  private Cause shrinkRule(Job job, List<Worker> workers) {
    Cause rule =
        job.team.displaceable.contains(job)
            ? Displacement.rule(pool, need, guaranteed, job, workers)
            : Cause.NONE;
    return rule == Cause.QUEUE_ORDER ? Cause.NONE : rule;
  }

  private void stopFromTheEnd() {
    List<Tail> tails = new ArrayList<>();
    for (Team team : pool.teams.values()) {
      if (!team.displaceable.isEmpty() && mayGive(team, team.displaceable.first())) {
        tails.add(new Tail(team));
      }
    }
    while (!tails.isEmpty() && !eviction.isEnough()) {
      Tail tail = tails.size() == 1 ? tails.get(0) : Collections.min(tails, this::firstToGive);
      if (offer(tail) && tail.rest.hasNext()) {
        tail.next = tail.rest.next();
      } else {
        tails.remove(tail);
      }
    }
  }

  private boolean mayGive(Team team, Job first) {
    return team == need.job().team
        || first.grade.idle()
        || Worker.milli(first.live) == 0
        || Displacement.mayGive(pool, need, guaranteed, first);
  }

  /**
   * Idle jobs, then low priorities; then other teams' jobs, from the team with the largest share.
   */
  private int firstToGive(Tail a, Tail b) {
    int order = Boolean.compare(b.next.grade.idle(), a.next.grade.idle());
    order = order != 0 ? order : Integer.compare(a.next.priority, b.next.priority);
    order =
        order != 0 ? order : Boolean.compare(a.team == need.job().team, b.team == need.job().team);
    return order != 0
        ? order
        : Double.compare(Displacement.share(pool, b.team), Displacement.share(pool, a.team));
  }

  /** Offers the tail's next job if it may go, and says whether any behind it still might. */
  private boolean offer(Tail tail) {
    Job job = tail.next;
    List<Worker> workers = eviction.remaining(job);
    if (workers.isEmpty() || job == need.job()) {
      return true;
    }
    Cause rule = Displacement.rule(pool, need, guaranteed, job, workers);
    if (rule != Cause.NONE) {
      offered.add(job);
      eviction.stop(job, rule);
      return true;
    }
    // Of another team, a job is refused for its size, and a smaller one may follow.
    return tail.team != need.job().team && Displacement.mayGive(pool, need, guaranteed, job);
  }

  /**
   * A starving job displaces whatever resumes on its nodes, and backfill has no minimum run time.
   */
  private void stopOnClaimedNodes() {
    StoredJob.Claim claim = need.job().claim;
    if (claim == null || claim.cause() != Cause.CLAIM) {
      return;
    }
    for (Job job :
        claim.nodes().stream()
            .flatMap(name -> pool.node(name).jobs().stream())
            .distinct()
            .toList()) {
      List<Worker> workers = eviction.remaining(job);
      if (!eviction.isEnough()
          && !offered.contains(job)
          && job.planned == 0
          && !workers.isEmpty()
          && Claims.yieldsAtMs(pool, need.job(), job, workers) <= pool.nowMs) {
        eviction.stop(job, Cause.CLAIM);
      }
    }
  }
}
