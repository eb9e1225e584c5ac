package dev.sluice.policy;

import dev.sluice.config.Settings;
import java.util.Optional;

/** As {@link Tiresias}; compacts demoted jobs when many wait, and hands out the rest by gain. */
final class ElasticTiresias extends Tiresias {
  private static final int COMPACT_ABOVE_WAITING = 10;

  ElasticTiresias(Settings settings, PoolView pool) {
    super(settings, pool);
  }

  @Override
  public Optional<Growth> growth() {
    return Optional.of(this::grow);
  }

  @Override
  public boolean startsBelowAsk() {
    return true;
  }

  @Override
  public int keeps(JobView job) {
    return isDemoted(job) ? job.spec().minWorkers() : ask(job);
  }

  private static boolean isDemoted(JobView job) {
    return job.grade().queue() > 0;
  }

  private void grow(Room room) {
    if (room.waitingJobs() > COMPACT_ABOVE_WAITING) {
      room.admitted().stream().filter(part -> isDemoted(part.job())).forEach(room::compact);
    }
    new GainGrowth(this).grow(room);
  }
}
