package dev.sluice.engine.round.preempt;

import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.JobOrder;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Reservation;
import dev.sluice.engine.model.Team;
import dev.sluice.engine.model.Worker;
import dev.sluice.engine.round.draft.Draft;
import dev.sluice.engine.rules.Need;
import dev.sluice.message.Cause;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;

/** Chooses, in order of least harm, whom to offer to a {@link VictimSet} for a waiting job. */
public final class VictimSearch {
  /** One team's running jobs, the first to go first. */
  private static final class Tail {
    final Team team;
    final Iterator<Job> rest;
    Job next;

    Tail(Team team, Iterator<Job> jobs) {
      this.team = team;
      this.rest = jobs;
      this.next = rest.next();
    }
  }

  private final Pool pool;
  private final Draft draft;
  private final Need need;
  private final Givers givers;
  private final VictimSet victims;

  public VictimSearch(Draft draft, Need need, Givers givers) {
    this.pool = draft.pool();
    this.draft = draft;
    this.need = need;
    this.givers = givers;
    this.victims = new VictimSet(draft, need);
  }

  /** Whether the need now has its workers. */
  public boolean run(Consumer<Job> stopped) {
    boolean served = false;
    if (givers.mightServe(need)) {
      offerInOrder();
      served = carryOut(stopped);
    }
    givers.searched(need, served);
    return served;
  }

  private void offerInOrder() {
    shrinkEach(
        pool.index().oversized(),
        pool::ask,
        (job, workers) -> Displacement.spareGrounds(need, workers));
    if (!pool.index().resizable().isEmpty() && givers.mightShrinkFor(need)) {
      shrinkEach(
          pool.index().shrinkable(),
          job -> job.spec().minWorkers(),
          (job, workers) -> Displacement.asShrink(grounds(job, workers)));
    }
    boolean guaranteed = need.isGuaranteed();
    stopFromTheEnd();
    if (!guaranteed && need.isGuaranteed()) {
      // Its own team's victims have made room within the guarantee, and borrowers must give the
      // rest.
      stopFromTheEnd();
    }
    stopOnReservedNodes();
  }

  private boolean carryOut(Consumer<Job> stopped) {
    if (!pool.teams().areConfigured()
        || victims.isEnough()
        || !victims.isEnoughInAll()
        || staysOverLimit()) {
      return victims.carryOut(stopped);
    }
    // A team gives only so much, and that may have been spent where it is of no use.
    victims.withdraw(0);
    return new VictimSearchByNode(draft, need, this::groundsOrStarvation).run().carryOut(stopped);
  }

  /**
   * Whether a limit refuses the need although every job under it that may go is among the victims.
   * It then does not matter where they run. Kin of other users or teams give only so much, so with
   * any of them another choice might free more.
   */
  private boolean staysOverLimit() {
    if (need.isAllowed() || !starvingFor().isEmpty()) {
      return false;
    }
    Team own = need.job().team();
    for (Job job : pool.index().resizable()) {
      if (job.team().isKinOf(own)) {
        return false;
      }
    }
    for (Team leaf : own.root().leaves()) {
      for (Job job : leaf.displaceable()) {
        List<Worker> workers = victims.remaining(job);
        if (workers.isEmpty()
            ? leaf != own && victims.has(job)
            : grounds(job, workers) != Cause.NONE) {
          return false;
        }
      }
    }
    return true;
  }

  private void shrinkEach(
      Iterable<Job> jobs, ToIntFunction<Job> least, BiFunction<Job, List<Worker>, Cause> grounds) {
    for (Job job : jobs) {
      if (victims.isEnough()) {
        return;
      }
      if (job != need.job() && pool.isStoppable(job)) {
        victims.shrink(job, least.applyAsInt(job), workers -> grounds.apply(job, workers));
      }
    }
  }

  private Cause grounds(Job job, List<Worker> workers) {
    return job.isDisplaceable() ? Displacement.grounds(need, job, workers) : Cause.NONE;
  }

  private Cause groundsOrStarvation(Job job, List<Worker> workers) {
    Cause grounds = grounds(job, workers);
    boolean inTheWay =
        grounds == Cause.NONE
            && !starvingFor().isEmpty()
            && workers.stream().anyMatch(worker -> worker.node().isReservedFor(need.job()))
            && yieldsToStarving(job, workers);
    return inTheWay ? Cause.CLAIM : grounds;
  }

  private void stopFromTheEnd() {
    List<Tail> tails = new ArrayList<>();
    for (Team team : givers.to(need)) {
      tails.add(new Tail(team, candidates(team)));
    }
    while (!tails.isEmpty() && !victims.isEnough()) {
      Tail tail = tails.size() == 1 ? tails.get(0) : Collections.min(tails, this::firstToGive);
      if (offer(tail) && tail.rest.hasNext()) {
        tail.next = tail.rest.next();
      } else {
        tails.remove(tail);
      }
    }
  }

  /**
   * A guarantee or a priority does not wait for a checkpoint, so it takes those that lose least
   * first.
   */
  private Iterator<Job> candidates(Team team) {
    boolean byRight =
        need.isGuaranteed() || pool.index().firstVictim(team).priority() < need.job().priority();
    return (byRight ? givers.byLeastLoss(team) : pool.index().victims(team)).iterator();
  }

  /**
   * Idle jobs, then low priorities; then other teams' jobs, from the team with the largest share.
   */
  private int firstToGive(Tail a, Tail b) {
    int order = Boolean.compare(b.next.grade().idle(), a.next.grade().idle());
    order = order != 0 ? order : Integer.compare(a.next.priority(), b.next.priority());
    order =
        order != 0
            ? order
            : Boolean.compare(a.team == need.job().team(), b.team == need.job().team());
    return order != 0 ? order : Displacement.byShare(draft, b.team, a.team);
  }

  /** Offers the tail's next job if it may go, and says whether any behind it still might. */
  private boolean offer(Tail tail) {
    Job job = tail.next;
    List<Worker> workers = victims.remaining(job);
    if (workers.isEmpty() || job == need.job()) {
      return true;
    }
    Cause grounds = Displacement.grounds(need, job, workers);
    if (grounds != Cause.NONE) {
      victims.stop(job, grounds);
      return true;
    }
    // A job is refused for its unsaved work or, of another team, for its size, and the next may do.
    return tail.team == need.job().team()
        ? job.resumes() && JobOrder.LINE.compare(need.job(), job) < 0 && !pool.policy().blocks()
        : Displacement.mayGive(need, job.team(), job.priority());
  }

  /**
   * A starving job displaces whatever resumes on its nodes, and backfill has no minimum run time.
   */
  private void stopOnReservedNodes() {
    for (String node : starvingFor()) {
      for (Job job : pool.node(node).jobs()) {
        List<Worker> workers = victims.remaining(job);
        if (!victims.isEnough() && !workers.isEmpty() && yieldsToStarving(job, workers)) {
          victims.stop(job, Cause.CLAIM);
        }
      }
    }
  }

  /** The nodes that are set aside for the job because it starves or is overtaken. */
  private List<String> starvingFor() {
    Reservation reservation = need.job().reservation();
    return reservation != null && reservation.reason().backfills()
        ? reservation.nodes()
        : List.of();
  }

  private boolean yieldsToStarving(Job job, List<Worker> workers) {
    return !job.isPromised()
        && Displacement.yieldsToStarvingAtMs(need, job, workers) <= pool.nowMs();
  }
}
