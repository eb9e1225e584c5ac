package dev.sluice.engine.rules;

import dev.sluice.config.Quota;
import dev.sluice.config.Settings;
import dev.sluice.engine.model.Bucket;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.JobOrder;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Team;
import dev.sluice.engine.model.TeamUse;
import dev.sluice.message.Cause;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a limit leaves is kept for a waiting job of higher priority, from jobs that would delay it.
 */
final class KeptHeadroom implements Rule {
  private static final List<Rule> OUTRIGHT =
      List.of(new NeverFits(), new GroupLimit(), new StoppableBorrowers());

  @Override
  public Optional<Refusal> check(Need need) {
    Job job = need.job();
    if (need.milli() == 0) {
      return Optional.empty();
    }
    for (Team level : job.team().levels()) {
      boolean limited = level.charge().limitMilli(need.model()) < Quota.UNLIMITED;
      Job ahead = limited ? keptFor(need, level) : null;
      if (ahead != null) {
        return Refusal.outright(
            Cause.TEAM_LIMIT,
            () ->
                "what the limit of "
                    + level.title()
                    + " leaves is kept for "
                    + ahead.id()
                    + ", which has a higher priority");
      }
    }
    return Optional.empty();
  }

  @Override
  public boolean isSteadyFor(Pool pool, Bucket bucket) {
    return !bucket.team().hasLimit();
  }

  private static @Nullable Job keptFor(Need need, Team level) {
    Pool pool = need.pool();
    boolean yields = pool.is(Settings.PREEMPTION) && pool.isStoppable(need.job());
    int highest = level.highestWaitingPriority();
    if (highest <= need.job().priority() || (yields && withinReach(highest, need, level) <= 0)) {
      return null;
    }
    Job first = null;
    for (Team leaf : level.leaves()) {
      for (Bucket bucket : leaf.line()) {
        if (bucket.priority() > need.job().priority()
            && (first == null || JobOrder.LINE.compare(bucket.first(), first) < 0)
            && (!yields
                || pool.askMilli(bucket.first()) <= withinReach(bucket.priority(), need, level))
            && wouldBeShutOut(bucket.first(), need, level)) {
          first = bucket.first();
        }
      }
    }
    return first;
  }

  /** How much of the limit only minimum run times keep from a priority. One more would delay it. */
  private static long withinReach(int priority, Need by, Team level) {
    return level.charge().limitMilli(by.model()) - level.milliSafeFrom(priority);
  }

  private static boolean wouldBeShutOut(Job waiting, Need by, Team level) {
    TeamUse after = by.outlook().use(level).plus(by.model(), by.milli());
    List<Need> options =
        !by.outlook().workers(waiting).isEmpty()
            ? List.of()
            : Need.options(by.outlook(), waiting).stream()
                .filter(option -> OUTRIGHT.stream().allMatch(rule -> rule.check(option).isEmpty()))
                .toList();
    return !options.isEmpty()
        && options.stream()
            .allMatch(option -> option.milli() > Math.max(0, after.headroomMilli(option.model())))
        && options.stream()
            .anyMatch(
                option ->
                    after.headroomMilli(option.model()) < TeamLimit.headroomMilli(option, level));
  }
}
