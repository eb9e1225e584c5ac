package dev.sluice.engine.rules;

import dev.sluice.cluster.Shape;
import dev.sluice.engine.model.Bucket;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Team;
import dev.sluice.message.Cause;
import java.util.Optional;

/**
 * A user, a team and each team above hold no more GPUs than their limits allow, in all and of each
 * model.
 */
final class TeamLimit implements Rule {
  @Override
  public Optional<Refusal> check(Need need) {
    Team tightest = need.job().team();
    for (Team level : need.job().team().levels()) {
      tightest = headroomMilli(need, level) < headroomMilli(need, tightest) ? level : tightest;
    }
    if (need.shape().gpus() == 0 || headroomMilli(need, tightest) >= need.milli()) {
      return Optional.empty();
    }
    Team level = tightest;
    long leftMilli = Math.max(0, headroomMilli(need, level));
    return Optional.of(
        new Refusal(
            Cause.TEAM_LIMIT,
            Refusal.Remedy.OWN_TEAM,
            (int) (leftMilli / need.shape().leastMilli()),
            () -> words(need, level, leftMilli)));
  }

  @Override
  public boolean isSteadyFor(Pool pool, Bucket bucket) {
    return !bucket.team().hasLimit();
  }

  static long headroomMilli(Need need, Team level) {
    return need.outlook().use(level).headroomMilli(need.model());
  }

  private static String words(Need need, Team level, long leftMilli) {
    if (need.workers() == 0) {
      return level.title() + " would be past its limit";
    }
    return "asks for "
        + Shape.describeMilli(need.milli())
        + ", and the limit of "
        + level.title()
        + " leaves "
        + Shape.describeMilli(leftMilli)
        + (level.quota().names(need.model()) ? " of " + need.model() : "");
  }
}
