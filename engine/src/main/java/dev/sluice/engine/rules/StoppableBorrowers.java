package dev.sluice.engine.rules;

import dev.sluice.cluster.OnStop;
import dev.sluice.cluster.Shape;
import dev.sluice.config.Settings;
import dev.sluice.engine.model.Bucket;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.JobOrder;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Team;
import dev.sluice.engine.model.TeamUse;
import dev.sluice.engine.model.Worker;
import dev.sluice.message.Cause;
import java.util.List;
import java.util.Optional;

/**
 * Where the pool requires it, a job that can never be stopped borrows nothing, since it could not
 * give it back.
 */
final class StoppableBorrowers implements Rule {
  private static final List<Rule> OUTRIGHT = List.of(new NeverFits(), new GroupLimit());

  @Override
  public Optional<Refusal> check(Need need) {
    boolean keepsPromise =
        need.workers() == 0 && need.job().isPromised() && need.shape().gpus() > 0;
    if (!need.pool().is(Settings.STOPPABLE_BORROWERS)
        || !need.pool().teams().areConfigured()
        || need.job().spec().onStop() != OnStop.NEVER
        || (need.milli() == 0 && !keepsPromise)) {
      return Optional.empty();
    }
    Team owed = need.job().team().guarantor();
    TeamUse passedDown = need.pool().teams().passedDown(owed);
    // The team's other jobs do not count: whatever they borrow beside it, they can give back.
    TeamUse use = passedDown;
    for (Job job : owed.unstoppable()) {
      for (Worker worker : need.outlook().workers(job)) {
        use = use.plus(worker.model(), worker.slot().totalMilli());
      }
    }
    String rule =
        "can never be stopped, so it may not borrow, and the guarantee of " + owed.title();
    if (keepsPromise) {
      // The terms may have changed since.
      return use.borrowedOf(need.model(), 1) == 0
          ? Optional.empty()
          : Refusal.outright(Cause.TEAM_LIMIT, () -> rule + " no longer covers it");
    }
    if (use.isGuaranteed(need.model(), need.milli())) {
      return keptFor(need, passedDown, use.plus(need.model(), need.milli()))
          .flatMap(
              ahead ->
                  Refusal.outright(Cause.TEAM_LIMIT, () -> rule + " is kept for " + ahead.id()));
    }
    return passedDown.isGuaranteed(need.model(), need.milli())
        ? Refusal.outright(Cause.TEAM_LIMIT, () -> rule + " is in use by other such jobs")
        : Refusal.outright(
            Cause.NEVER_FITS,
            () ->
                rule
                    + " is "
                    + Shape.describeMilli(passedDown.guaranteeMilli(need.model()))
                    + (passedDown.totalMilli() == 0
                        ? ""
                        : ", less "
                            + Shape.describeMilli(passedDown.totalMilli())
                            + " for the teams below it")
                    + "; ask for less, or choose another --on-stop");
  }

  @Override
  public boolean isSteadyFor(Pool pool, Bucket bucket) {
    return bucket.key().stoppable() || !pool.is(Settings.STOPPABLE_BORROWERS);
  }

  /** The first waiting job of higher priority that the need would leave too little. */
  private static Optional<Job> keptFor(Need need, TeamUse empty, TeamUse after) {
    Team owed = need.job().team().guarantor();
    return owed.leaves().stream()
        .flatMap(leaf -> leaf.line().stream())
        .filter(bucket -> !bucket.key().stoppable() && bucket.priority() > need.job().priority())
        .map(Bucket::first)
        .filter(job -> job.team().guarantor() == owed && need.outlook().workers(job).isEmpty())
        .filter(
            job -> {
              List<Need> options =
                  Need.options(need.outlook(), job).stream()
                      .filter(option -> empty.isGuaranteed(option.model(), option.milli()))
                      .filter(
                          option ->
                              OUTRIGHT.stream().allMatch(rule -> rule.check(option).isEmpty()))
                      .toList();
              return !options.isEmpty()
                  && options.stream()
                      .noneMatch(option -> after.isGuaranteed(option.model(), option.milli()));
            })
        .min(JobOrder.LINE);
  }
}
