package dev.sluice.engine.rules;

import dev.sluice.cluster.JobSpec;
import dev.sluice.engine.model.Bucket;
import dev.sluice.engine.model.Pool;
import dev.sluice.message.Cause;
import java.util.Optional;

/** Only so many jobs of a group run at a time. */
final class GroupLimit implements Rule {
  @Override
  public Optional<Refusal> check(Need need) {
    JobSpec spec = need.job().spec();
    boolean full =
        spec.groupLimit() > 0
            && need.isStart()
            && need.outlook().admittedInGroup(need.job()) >= spec.groupLimit();
    return full
        ? Refusal.outright(
            Cause.GROUP_LIMIT,
            () -> "group " + spec.group() + " runs " + spec.groupLimit() + " jobs at a time")
        : Optional.empty();
  }

  @Override
  public boolean isSteadyFor(Pool pool, Bucket bucket) {
    return bucket.key().groupLimit() == 0;
  }
}
