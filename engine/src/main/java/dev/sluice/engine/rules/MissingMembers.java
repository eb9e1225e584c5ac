package dev.sluice.engine.rules;

import dev.sluice.engine.model.Bucket;
import dev.sluice.engine.model.Pool;
import dev.sluice.message.Cause;
import java.util.Optional;

/** A job that awaits its members after each stop cannot start again in the round that stops it. */
final class MissingMembers implements Rule {
  @Override
  public Optional<Refusal> check(Need need) {
    return need.job().spec().awaitsMembers() && need.job().isStarted() && need.isStart()
        ? Refusal.outright(Cause.INCOMPLETE, () -> "its members must come back first")
        : Optional.empty();
  }

  @Override
  public boolean isSteadyFor(Pool pool, Bucket bucket) {
    return true;
  }
}
