package dev.sluice.engine.rules;

import dev.sluice.engine.model.Bucket;
import dev.sluice.engine.model.Pool;
import java.util.Optional;

/**
 * A reason that a job may not have workers, wherever they would go. It is asked before a job
 * starts, grows, moves or displaces another, and its refusal is what the job is told.
 *
 * <p>The answer for a waiting job stands for its whole {@link Bucket}.
 */
public interface Rule {
  Optional<Refusal> check(Need need);

  /**
   * Whether its answer for the bucket can change only with the settings or the nodes in service.
   * Where every rule says so, rounds do not ask again why the bucket waits.
   */
  default boolean isSteadyFor(Pool pool, Bucket bucket) {
    return false;
  }
}
