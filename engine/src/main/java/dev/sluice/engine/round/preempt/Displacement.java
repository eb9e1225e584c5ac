package dev.sluice.engine.round.preempt;

import dev.sluice.config.Names;
import dev.sluice.config.Settings;
import dev.sluice.config.Spans;
import dev.sluice.engine.model.Deadlines;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.JobOrder;
import dev.sluice.engine.model.Outlook;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Reservation;
import dev.sluice.engine.model.StopCost;
import dev.sluice.engine.model.Team;
import dev.sluice.engine.model.TeamUse;
import dev.sluice.engine.model.Teams;
import dev.sluice.engine.model.Worker;
import dev.sluice.engine.rules.Need;
import dev.sluice.message.Cause;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** Who may displace whom, and on what grounds. docs/sharing.md says the same in words. */
public final class Displacement {
  private Displacement() {}

  /**
   * The grounds on which the need may take these workers, or NONE. Its outlook must be as it is
   * after any victims chosen before.
   */
  public static Cause grounds(Need need, Job victim, List<Worker> workers) {
    Job job = need.job();
    if (!job.spec().mayDisplace()) {
      return Cause.NONE;
    }
    if (victim.grade().idle() || job.grade().idle()) {
      return job.grade().idle() ? Cause.NONE : Cause.IDLE;
    }
    if (victim.team() == job.team()) {
      boolean later =
          !need.pool().policy().blocks()
              && JobOrder.LINE.compare(job, victim) < 0
              && StopCost.isLow(victim, need.pool().nowMs());
      return victim.priority() < job.priority()
          ? Cause.PRIORITY
          : later ? Cause.QUEUE_ORDER : Cause.NONE;
    }
    long milli = Worker.milli(workers);
    long borrowed = borrowedFrom(need, workers);
    // A job without GPUs may have the CPUs or the memory that go with them.
    if ((borrowed > 0 || milli == 0) && need.isGuaranteedAgainst(victim.team())) {
      return Cause.GUARANTEE;
    }
    if (borrowed < milli || victim.priority() > job.priority()) {
      return Cause.NONE;
    }
    if (victim.priority() < job.priority()) {
      return Cause.PRIORITY;
    }
    return StopCost.isLow(victim, need.pool().nowMs())
            && milli > 0
            && isFair(need, victim.team(), workers.get(0).model(), milli)
        ? Cause.FAIR_SHARE
        : Cause.NONE;
  }

  /** The grounds for taking workers above what their job is admitted with. */
  public static Cause spareGrounds(Need need, List<Worker> workers) {
    return need.job().spec().mayDisplace() && areOpenTo(need, workers)
        ? Cause.ELASTICITY
        : Cause.NONE;
  }

  /** From when the need may displace the whole of a job, on any grounds that hold now, or NEVER. */
  public static long yieldsAtMs(Need need, Job victim) {
    Pool pool = need.pool();
    Reservation reservation = need.job().reservation();
    boolean starving = reservation != null && reservation.reason().backfills();
    boolean outranks =
        pool.is(Settings.PREEMPTION) && grounds(need, victim, victim.live()) != Cause.NONE;
    return Math.min(
        outranks ? Deadlines.safeUntilMs(pool, victim) : Spans.NEVER,
        starving ? yieldsToStarvingAtMs(need, victim, victim.live()) : Spans.NEVER);
  }

  /** From when a starving job may displace these workers of another, or NEVER. */
  public static long yieldsToStarvingAtMs(Need need, Job victim, List<Worker> workers) {
    Pool pool = need.pool();
    Job starving = need.job();
    boolean yields =
        pool.is(Settings.PREEMPTION)
            && starving.spec().mayDisplace()
            && StopCost.takesTurns(victim)
            && !StopCost.losesMoreThanItKeeps(victim, pool.nowMs())
            && pool.isStoppable(victim)
            && victim.priority() <= starving.priority();
    if (!yields) {
      return Spans.NEVER;
    }
    Reservation reservation = starving.reservation();

    boolean backfilled =
        reservation != null
            && reservation.isBackfilledBy(victim)
            && victim.favouredUntilMs() <= pool.nowMs();
    // Backfill that its team's guarantee covers only in part would otherwise keep the nodes.
    if (backfilled && borrowedFrom(need, workers) > 0) {
      return 0;
    }
    return !areOpenTo(need, workers)
        ? Spans.NEVER
        : backfilled ? 0 : Deadlines.safeUntilMs(pool, victim);
  }

  /**
   * Below zero if the first has the better claim to spare room, at the level where the two compete.
   */
  public static int byShare(Outlook outlook, Team a, Team b) {
    Teams teams = outlook.pool().teams();
    return Double.compare(teams.share(outlook, a.rivalOf(b)), teams.share(outlook, b.rivalOf(a)));
  }

  /** Whether any job of this team and priority, however small, could be taken for the need. */
  static boolean mayGive(Need need, Team team, int priority) {
    if (need.job().grade().idle()) {
      return false;
    }
    if (need.isGuaranteedAgainst(team)) {
      return (need.shape().needsMoreThanGpus() && team.mayGiveWithoutGpus()) || borrows(need, team);
    }
    return priority <= need.job().priority()
        && borrows(need, team)
        && (priority < need.job().priority() || isFair(need, team, TeamUse.OTHER_MODELS, 1));
  }

  private static boolean borrows(Need need, Team team) {
    for (Team level : team.levelsApartFrom(need.job().team())) {
      if (need.outlook().use(level).borrowedMilli() == 0) {
        return false;
      }
    }
    return true;
  }

  /** A job is admitted at the size it asks or not at all, so its turn in line never shrinks it. */
  static Cause asShrink(Cause grounds) {
    return grounds == Cause.QUEUE_ORDER || grounds == Cause.CLAIM ? Cause.NONE : grounds;
  }

  /** Why the victim had to go, in words. */
  static String explain(Pool pool, Cause grounds, Job victim, Job by) {
    return switch (grounds) {
      case PRIORITY ->
          by.id() + " has priority " + by.priority() + ", above its " + victim.priority();
      case GUARANTEE -> "team " + by.team().name() + " takes back its guarantee for " + by.id();
      case FAIR_SHARE ->
          by.id()
              + " is of "
              + by.team().rivalOf(victim.team()).title()
              + ", which has less than its share";
      case IDLE -> "its GPUs are idle, and " + by.id() + " waits";
      case CLAIM ->
          by.id()
              + " has waited "
              + Spans.format(pool.nowMs() - by.waitingSinceMs())
              + ", and the node is set aside for it";
      case ELASTICITY ->
          by.id()
              + (by.isAdmitted()
                  ? " makes better use of the room"
                  : " needs room that it had only to spare");
      default -> by.id() + " is ahead of it in the order of " + Names.of(pool.get(Settings.POLICY));
    };
  }

  /** Whether no guarantee keeps any of the workers from the need. */
  private static boolean areOpenTo(Need need, List<Worker> workers) {
    return borrowedFrom(need, workers) == Worker.milli(workers);
  }

  /** How much of the workers is beyond every guarantee that holds against the need. */
  private static long borrowedFrom(Need need, List<Worker> workers) {
    long milli = Worker.milli(workers);
    long borrowed = milli;
    for (Team level : workers.get(0).job().team().levelsApartFrom(need.job().team())) {
      borrowed =
          Math.min(borrowed, need.outlook().use(level).borrowedOf(workers.get(0).model(), milli));
    }
    return borrowed;
  }

  /** Whether taking these spare workers of another team brings the two nearer to their weights. */
  public static boolean evensOut(Need need, List<Worker> workers) {
    Team team = workers.get(0).job().team();
    return team != need.job().team()
        && need.job().spec().mayDisplace()
        && Worker.milli(workers) > 0
        && areOpenTo(need, workers)
        && (need.isGuaranteedAgainst(team)
            || isFair(need, team, workers.get(0).model(), Worker.milli(workers), level -> 0));
  }

  /**
   * The taker must end up no better off than the giver, both now and with past use counted. The
   * first alone rules out that the giver could take the room back, so no two teams trade for ever.
   */
  private static boolean isFair(Need need, Team from, String model, long milli) {
    return isFair(need, from, model, milli, level -> 0)
        && isFair(need, from, model, milli, need.pool().teams()::pastMilli);
  }

  private static boolean isFair(
      Need need, Team from, String model, long milli, ToDoubleFunction<Team> pastMilli) {
    Team taker = need.job().team().rivalOf(from);
    Team giver = from.rivalOf(need.job().team());
    long takerMilli = need.outlook().use(taker).borrowedMilliWith(need.model(), need.milli());
    long giverMilli = need.outlook().use(giver).borrowedMilliWith(model, -milli);
    return need.milli() > 0
        && (takerMilli + pastMilli.applyAsDouble(taker)) / taker.quota().weight()
            <= (giverMilli + pastMilli.applyAsDouble(giver)) / giver.quota().weight();
  }
}
