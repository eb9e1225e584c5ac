package dev.sluice.engine.round.forecast;

import dev.sluice.config.Settings;
import dev.sluice.config.Spans;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Reservation;
import dev.sluice.engine.model.Sketch;
import dev.sluice.engine.round.admit.Explainer;
import dev.sluice.engine.round.admit.Line;
import dev.sluice.engine.round.draft.Draft;
import dev.sluice.engine.round.draft.Drafts;
import dev.sluice.engine.round.draft.Words;
import dev.sluice.engine.rules.Need;
import dev.sluice.engine.rules.Refusal;
import dev.sluice.engine.rules.Rules;
import dev.sluice.message.Cause;
import dev.sluice.message.Status;
import dev.sluice.message.Window;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;

/** The pool's line as people see it. */
public final class LineForecast {
  private static final int MOST_PLACES = 10_000;
  private static final int MOST_PROSPECTS = 100;
  private static final int REASON_CHARS = 400;

  private final Pool pool;
  private final Drafts drafts;

  public LineForecast(Pool pool, Drafts drafts) {
    this.pool = pool;
    this.drafts = drafts;
  }

  public Status.LineStatus now() {
    if (pool.index().waiting() == 0) {
      return new Status.LineStatus(List.of(), List.of());
    }
    List<Job> order = order();
    List<Job> first = order.subList(0, Math.min(MOST_PROSPECTS, order.size()));
    Map<Job, Long> startsMs = new StartForecast(drafts.open()).of(first);
    Explainer explainer = new Explainer(pool);
    List<Status.Prospect> prospects =
        first.stream()
            .map(job -> prospect(job, explainer.why(job), startsMs.getOrDefault(job, Spans.NEVER)))
            .toList();
    return new Status.LineStatus(order.stream().map(Job::arrival).toList(), prospects);
  }

  /**
   * The order in which jobs would be served if there were room for all. Those that must wait for a
   * limit even then come last.
   */
  private List<Job> order() {
    Draft draft = drafts.open();
    Set<Job> order = new LinkedHashSet<>();
    List<Predicate<Need>> passes =
        List.of(Need::isAllowed, need -> !Rules.neverFits(pool.ledger(), need.job()));
    for (Predicate<Need> mayGo : passes) {
      new Line(draft).serve(new Listing(draft, order, mayGo));
    }
    return List.copyOf(order);
  }

  /** Serves jobs by writing them down. */
  private record Listing(Draft draft, Set<Job> order, Predicate<Need> mayGo)
      implements Line.Server {
    @Override
    public boolean serve(Job job, boolean guaranteedOnly) {
      if (order.size() < MOST_PLACES && !order.contains(job)) {
        Need.options(draft, job).stream()
            .filter(need -> (!guaranteedOnly || need.isGuaranteed()) && mayGo.test(need))
            .findFirst()
            .ifPresent(
                need -> {
                  draft.assume(need);
                  order.add(job);
                });
      }
      return order.contains(job);
    }

    @Override
    public boolean mightServe(Job job, boolean guaranteedOnly) {
      return order.size() < MOST_PLACES;
    }

    @Override
    public boolean mightServe(Sketch.Wants wants) {
      return order.size() < MOST_PLACES;
    }
  }

  private Status.Prospect prospect(Job job, Refusal refusal, long startMs) {
    Reservation reservation = job.reservation();
    String reason =
        StringUtils.abbreviate(refusal.reason(), REASON_CHARS)
            + (reservation == null ? "" : "; set aside for it: " + Words.some(reservation.nodes()));
    Optional<Window> window =
        pool.windows().all().stream().filter(each -> changesThings(each, job, startMs)).findFirst();
    if (startMs < Spans.NEVER && window.isEmpty()) {
      return new Status.Prospect(
          job.arrival(),
          refusal.cause(),
          reason,
          pool.position().timeMs() + startMs - pool.nowMs(),
          "");
    }
    return new Status.Prospect(
        job.arrival(),
        refusal.cause(),
        reason,
        0,
        refusal.cause() == Cause.PAUSED
            ? refusal.reason()
            : window
                .map(each -> "it depends on the reservation " + each.name())
                .orElse("no time limit of the jobs in its way frees enough room"));
  }

  /** The forecast takes nodes to stay open or closed as they are now. */
  private boolean changesThings(Window window, Job job, long startMs) {
    if (window.closed()) {
      return startMs > pool.poolTimeAt(window.untilMs());
    }
    long staysMs =
        pool.isStoppable(job) ? 0 : job.timeLimitMs() > 0 ? job.timeLimitMs() : Spans.NEVER;
    return startMs + staysMs >= pool.poolTimeAt(window.fromMs()) - pool.get(Settings.STOP_GRACE_MS);
  }
}
