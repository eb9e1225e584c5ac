package dev.sluice.engine.rules;

import dev.sluice.config.Settings;
import dev.sluice.engine.model.Bucket;
import dev.sluice.engine.model.Pool;
import dev.sluice.message.Cause;
import java.util.Optional;

/** A paused pool starts nothing. What it has promised stays promised. */
final class Paused implements Rule {
  @Override
  public Optional<Refusal> check(Need need) {
    return need.workers() > 0 && need.pool().is(Settings.PAUSED)
        ? Refusal.outright(Cause.PAUSED, () -> "the pool is paused")
        : Optional.empty();
  }

  @Override
  public boolean isSteadyFor(Pool pool, Bucket bucket) {
    return true;
  }
}
