package dev.sluice.engine.round.admit;

import static java.util.Comparator.comparing;

import dev.sluice.engine.model.Bucket;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.JobOrder;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Team;
import dev.sluice.engine.rules.Refusal;
import dev.sluice.engine.rules.Rules;
import dev.sluice.message.Cause;
import dev.sluice.message.Decision;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Says why jobs wait: once for each job, and again only when the cause changes in kind. */
public final class WaitReasons {
  /**
   * Causes that hold for a long time, so that every job of a bucket is told when they begin or end.
   */
  private static final List<Cause> LASTING = List.of(Cause.NEVER_FITS, Cause.PAUSED);

  private record News(Bucket bucket, Refusal refusal) {}

  private final Pool pool;
  private final Consumer<Decision> decide;

  public WaitReasons(Pool pool, Consumer<Decision> decide) {
    this.pool = pool;
    this.decide = decide;
  }

  public void tell() {
    Explainer explainer = new Explainer(pool);
    long inventory = pool.ledger().inventory();
    // Either makes a cause depend on what others do.
    boolean steady = pool.windows().isEmpty() && !pool.policy().blocks();
    List<News> news = new ArrayList<>();
    for (Bucket bucket : pool.index().buckets()) {
      if (steady && bucket.isExplained(inventory)) {
        continue;
      }
      Refusal refusal = explainer.why(bucket.first());
      boolean hasNews = hasNews(bucket, refusal.cause());
      if (hasNews) {
        news.add(new News(bucket, refusal));
      }
      bucket.noteExplained(steady && !hasNews && Rules.areSteadyFor(pool, bucket) ? inventory : -1);
    }
    news.sort(
        comparing((News each) -> each.bucket.team(), Team.BY_NAME)
            .thenComparing(each -> each.bucket.first(), JobOrder.LINE));
    news.forEach(each -> tell(each.bucket, each.refusal));
  }

  private void tell(Bucket bucket, Refusal refusal) {
    Cause cause = refusal.cause();
    String reason = refusal.reason();
    Stream.concat(
            Stream.of(bucket.first()),
            concernsEveryone(bucket, cause) ? bucket.jobs() : bucket.untold())
        .distinct()
        .filter(job -> isNews(job, cause))
        .toList()
        .forEach(job -> decide.accept(new Decision.Wait(job.id(), cause, reason)));
  }

  private static boolean hasNews(Bucket bucket, Cause cause) {
    return bucket.told(Cause.NONE) > 0
        || isNews(bucket.first(), cause)
        || concernsEveryone(bucket, cause);
  }

  private static boolean concernsEveryone(Bucket bucket, Cause cause) {
    // Jobs that a limit has come to hold back must not count as starving for room. The first is
    // told each change anyway, so its coming and going concerns no other.
    boolean everyone = cause.parks() && bucket.told(Cause.NO_ROOM) > 1;
    for (Cause lasting : LASTING) {
      everyone |= bucket.told(lasting) != (cause == lasting ? bucket.size() : 0);
    }
    return everyone;
  }

  /** That there is no room is no news to a job that was displaced or requeued. */
  private static boolean isNews(Job job, Cause cause) {
    return job.cause() != cause
        && (cause != Cause.NO_ROOM
            || job.cause() == Cause.NONE
            || job.cause() == Cause.BEHIND
            || job.cause() == Cause.RESERVATION
            || job.cause().parks());
  }
}
