package dev.sluice.server.api;

import static dev.sluice.server.api.Parameter.FOLLOW;
import static dev.sluice.server.api.Parameter.NAME;
import static dev.sluice.server.api.Parameter.POOL;
import static dev.sluice.server.api.Parameter.WORKER;

import dev.sluice.account.JobRecords;
import dev.sluice.account.PastJob;
import dev.sluice.client.HttpGateway.Change;
import dev.sluice.client.JobLog;
import dev.sluice.client.LogReader;
import dev.sluice.schema.JobStatus;
import dev.sluice.schema.LogChunk;
import dev.sluice.schema.Status;
import dev.sluice.server.login.Login;
import dev.sluice.server.view.PoolMirror;
import dev.sluice.server.view.View;
import io.javalin.http.HttpStatus;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * The routes whose answers go on. Each has a thread, and whatever its reader is slow to take waits
 * for that reader alone.
 */
final class StreamRoutes {
  record Line(String job, int worker, long attempt, String text) {}

  private static final int MOST_STREAMS = 256;
  private static final int MOST_FOR_ONE_USER = 32;
  private static final int MOST_BEHIND = 200_000;

  private final Cluster cluster;
  private final List<String> open = new ArrayList<>();

  StreamRoutes(Cluster cluster) {
    this.cluster = cluster;
  }

  List<Route> routes() {
    return List.of(
        Route.stream(
            "/changes",
            "The present status of the named jobs and groups, or of everything, and then each change. A reader that falls far behind is dropped.",
            Change.class,
            counted(this::changes),
            POOL,
            NAME),
        Route.stream(
            "/jobs/{id}/logs",
            "The lines of a job's output, or of a group's. One of worker -1 is a remark of the server's.",
            Line.class,
            counted(this::lines),
            POOL,
            FOLLOW,
            WORKER),
        Route.stream(
            "/logs",
            "The chunks of the named jobs' output, as the commands read them.",
            LogChunk.class,
            counted(
                (call, out) ->
                    logs(
                        call,
                        cluster.view().pool(cluster.pool(call)),
                        call.all(NAME),
                        out,
                        out::write)),
            POOL,
            NAME,
            FOLLOW));
  }

  private interface Streamer {
    void stream(Call call, JsonLines out) throws InterruptedException;
  }

  private Route.Action counted(Streamer streamer) {
    return call -> {
      String user = call.login().user();
      synchronized (open) {
        if (open.size() >= MOST_STREAMS || Collections.frequency(open, user) >= MOST_FOR_ONE_USER) {
          throw new Problem(
              HttpStatus.TOO_MANY_REQUESTS,
              "a login may have "
                  + MOST_FOR_ONE_USER
                  + " streams open, and the server "
                  + MOST_STREAMS);
        }
        open.add(user);
      }
      try {
        JsonLines out = new JsonLines(call);
        streamer.stream(call, out);
        out.end();
        return out;
      } finally {
        synchronized (open) {
          open.remove(user);
        }
      }
    };
  }

  private void changes(Call call, JsonLines out) throws InterruptedException {
    String only = call.find(POOL) == null ? null : cluster.pool(call);
    Set<String> names = Set.copyOf(call.all(NAME));
    BlockingQueue<Change> pending = new LinkedBlockingQueue<>(MOST_BEHIND);
    AtomicBoolean dropped = new AtomicBoolean();
    View.Listener listener =
        (key, subject, forgotten) -> {
          JobStatus job = subject.getJob();
          boolean wanted =
              (only == null || only.equals(subject.getPool()))
                  && (names.isEmpty()
                      || (job != null
                          && (names.contains(job.getId()) || names.contains(job.getGroup()))));
          if (wanted && !pending.offer(new Change(key, forgotten ? null : subject))) {
            dropped.set(true);
          }
        };
    cluster.view().listen(listener);
    try {
      for (PoolMirror pool : cluster.pools(call)) {
        pool.forEach(names, (key, status) -> out.write(new Change(key, status)));
      }
      while (!dropped.get() && (!pending.isEmpty() || out.isOpen())) {
        Change change = pending.poll(1, TimeUnit.SECONDS);
        if (change != null && !out.write(change)) {
          return;
        }
      }
    } finally {
      cluster.view().unlisten(listener);
    }
  }

  private void lines(Call call, JsonLines out) {
    String id = call.http().pathParam("id");
    PoolMirror pool = cluster.poolOf(call, id);
    if (!pool.has(id) && cluster.known(pool.name(), id).isEmpty()) {
      throw JobRoutes.unknown(id);
    }
    int worker = call.number(WORKER, -1);
    Map<String, JobLog> logs = new HashMap<>();
    logs(
        call,
        pool,
        List.of(id),
        out,
        chunk -> {
          if (worker < 0 || worker == chunk.getIndex()) {
            logs.computeIfAbsent(
                    chunk.getJob(),
                    job ->
                        new JobLog(
                            new JobLog.Listener() {
                              @Override
                              public void line(int index, long attempt, String text) {
                                out.write(new Line(job, index, attempt, text));
                              }

                              @Override
                              public void remark(String text) {
                                line(-1, 0, text);
                              }
                            }))
                .take(chunk);
          }
        });
    logs.values().forEach(JobLog::flush);
  }

  private void logs(
      Call call, PoolMirror pool, List<String> names, JsonLines out, Consumer<LogChunk> each) {
    Map<String, Long> sinceMs = readable(call.login(), pool, names);
    boolean follow = call.is(FOLLOW);
    if (sinceMs.isEmpty()) {
      return;
    }
    LogReader.read(
        cluster.connection(),
        pool.name(),
        sinceMs,
        () ->
            follow
                && sinceMs.keySet().stream()
                    .flatMap(id -> pool.job(id).stream())
                    .map(Status::getJob)
                    .anyMatch(LogReader::mayPrintMore),
        new LogReader.Sink() {
          @Override
          public void take(LogChunk chunk) {
            each.accept(chunk);
          }

          @Override
          public void remark(String text) {}

          @Override
          public boolean isOpen() {
            return out.isOpen();
          }
        });
  }

  /** By id, from when the output is that job's. What is earlier may be another team's. */
  private Map<String, Long> readable(Login login, PoolMirror pool, List<String> names) {
    Map<String, Long> sinceMs = new HashMap<>();
    for (String name : names) {
      List<JobStatus> jobs = cluster.named(pool, name);
      List<JobStatus> own =
          jobs.stream().filter(job -> login.mayRead(job.getTeam(), job.getUser())).toList();
      own.forEach(job -> sinceMs.put(job.getId(), LogReader.sinceMs(job)));
      Optional<PastJob> forgotten =
          jobs.isEmpty()
              ? cluster.known(pool.name(), name).map(JobRecords.Known::account)
              : Optional.empty();
      forgotten.ifPresent(job -> sinceMs.put(name, job.submittedMs()));
      Problem.forbidUnless(
          forgotten
              .map(job -> login.mayRead(job.team(), job.user()))
              .orElse(jobs.isEmpty() || !own.isEmpty()),
          name + " is not of one of your teams");
    }
    return sinceMs;
  }
}
