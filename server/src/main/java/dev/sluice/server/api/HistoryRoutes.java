package dev.sluice.server.api;

import static dev.sluice.server.api.Parameter.BY;
import static dev.sluice.server.api.Parameter.CURSOR;
import static dev.sluice.server.api.Parameter.FROM;
import static dev.sluice.server.api.Parameter.LIMIT;
import static dev.sluice.server.api.Parameter.NAME;
import static dev.sluice.server.api.Parameter.POOL;
import static dev.sluice.server.api.Parameter.STATE;
import static dev.sluice.server.api.Parameter.TEAM;
import static dev.sluice.server.api.Parameter.TO;
import static dev.sluice.server.api.Parameter.USER;

import dev.sluice.account.GpuHours;
import dev.sluice.account.PastJob;
import dev.sluice.audit.Life;
import dev.sluice.config.Limits;
import dev.sluice.history.History;
import dev.sluice.server.view.Past;
import dev.sluice.server.view.PoolMirror;
import io.javalin.http.HttpStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.function.FailableFunction;
import org.jspecify.annotations.Nullable;

/** The routes that tell of the past. */
final class HistoryRoutes {
  record Ended(List<PastJob> jobs, @Nullable String next) {}

  record Usage(List<GpuHours> gpuHours) {}

  private static final Duration PATIENCE = Duration.ofSeconds(10);

  /**
   * The latest first. Ends within one millisecond are told apart, so that a page can stop among
   * them.
   */
  private static final Comparator<PastJob> ORDER =
      Comparator.comparing(HistoryRoutes::cursor).reversed();

  private final Cluster cluster;

  /** Reading a history takes a core, so few may do it at once. */
  private final Semaphore readings = new Semaphore(2, true);

  HistoryRoutes(Cluster cluster) {
    this.cluster = cluster;
  }

  List<Route> routes() {
    return List.of(
        Route.get(
            "/history",
            "Lists ended jobs, the latest first: up to the last 100,000 of each pool that the topics hold.",
            Ended.class,
            this::ended,
            POOL,
            TEAM,
            USER,
            NAME,
            STATE,
            FROM,
            TO,
            LIMIT,
            CURSOR),
        Route.get(
            "/jobs/{id}/why",
            "Tells a job's life.",
            Life.class,
            call ->
                read(
                    call,
                    history ->
                        Life.of(
                            history,
                            call.http().pathParam("id"),
                            call.find(FROM) == null ? History.END : call.fromMs(),
                            call.fromMs(),
                            call.toMs())),
            POOL,
            FROM,
            TO),
        Route.get(
            "/usage",
            "GPU-hours held, used and lost.",
            Usage.class,
            this::usage,
            POOL,
            FROM,
            TO,
            BY));
  }

  private Ended ended(Call call) throws InterruptedException {
    String cursor = call.text(CURSOR, "~");
    int limit = call.limit();
    var filter =
        new PastJob.Filter(
            null,
            call.find(TEAM),
            call.find(USER),
            call.find(NAME),
            call.states(),
            call.fromMs(),
            call.toMs());
    List<PastJob> found = new ArrayList<>();
    for (PoolMirror pool : cluster.pools(call)) {
      Past past = cluster.past(pool.name()).orElse(null);
      if (past == null) {
        continue;
      }
      if (!past.awaitCaughtUp(PATIENCE)) {
        throw new Problem(
            HttpStatus.SERVICE_UNAVAILABLE,
            "the server is still reading the history; ask again in a while");
      }
      found.addAll(past.ended(filter.and(job -> cursor(job).compareTo(cursor) < 0), limit + 1));
    }
    found.sort(ORDER);
    return found.size() > limit
        ? new Ended(found.subList(0, limit), cursor(found.get(limit - 1)))
        : new Ended(found, null);
  }

  private static String cursor(PastJob job) {
    return StringUtils.leftPad(Long.toString(job.endedMs()), 15, '0')
        + "-"
        + job.pool()
        + "-"
        + job.id();
  }

  private Usage usage(Call call) throws IOException, InterruptedException {
    String by = call.text(BY, "team");
    Limits.check(by.equals("team") || by.equals("job"), "by must be team or job");
    List<GpuHours> jobs =
        read(
            call, history -> GpuHours.byJob(history.sinceJobsOpenAt(call.fromMs()), call.fromMs()));
    return new Usage(by.equals("job") ? jobs : GpuHours.byTeam(jobs));
  }

  private <T> T read(Call call, FailableFunction<History, T, IOException> reader)
      throws IOException, InterruptedException {
    if (!readings.tryAcquire(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)) {
      throw new Problem(
          HttpStatus.TOO_MANY_REQUESTS,
          "the server is busy reading history for others; ask again in a while");
    }
    try {
      return reader.apply(History.of(cluster.deployment(), call.find(POOL), call.toMs()));
    } finally {
      readings.release();
    }
  }
}
