package dev.sluice.command;

import dev.sluice.client.HttpGateway;
import dev.sluice.config.Deployment;
import dev.sluice.config.Limits;
import dev.sluice.history.Archive;
import dev.sluice.history.Folder;
import dev.sluice.history.History;
import dev.sluice.options.Times;
import dev.sluice.server.api.RemoteHistory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options of a command that reads history: from where, of which pool, and over what time. */
final class HistoryOptions {
  static final String FILE = "A history file, or an archive or backup. Default: the live topics.";

  @Parameters(index = "0", arity = "0..1", paramLabel = "FILE", description = FILE)
  private @Nullable Path file;

  @Mixin private Scope scope;

  /** The same without the file, for a command whose first argument is something else. */
  static final class Scope {
    @Option(names = "--pool", paramLabel = "NAME", description = "Only this pool.")
    private @Nullable String pool;

    @Option(
        names = "--from",
        converter = Time.class,
        paramLabel = "TIME",
        description =
            "Only what happened from this time: 2026-03-01, 2026-03-01T14:30 (UTC unless it has an offset), or a span such as 36h from a simulation's start.")
    private @Nullable Long fromMs;

    @Option(
        names = "--to",
        converter = Time.class,
        paramLabel = "TIME",
        description = "Only what happened up to this time.")
    private @Nullable Long toMs;

    @Option(
        names = "--no-snapshots",
        description = "Read the history from its beginning, and not from the nearest snapshot.")
    private boolean noSnapshots;

    /** The part that accounts of the time from {@code --from} on need. */
    History accounted(History whole) throws IOException {
      return noSnapshots ? whole : whole.sinceJobsOpenAt(fromMs());
    }

    /** Where to look for a snapshot: before {@code --from}, or else before this time. */
    long snapshotBeforeMs(long byDefaultMs) {
      return noSnapshots ? Long.MIN_VALUE : Objects.requireNonNullElse(fromMs, byDefaultMs);
    }

    /** Opens the file, or the deployment's topics if there is none. */
    History open(@Nullable Path file, Supplier<Deployment> deployment) throws IOException {
      Limits.check(fromMs() <= toMs(), "--from is after --to");
      return HistoryOptions.open(file, deployment, pool, toMs());
    }

    /** The server to ask in place of the topics, if there is one. */
    Optional<HttpGateway> server(@Nullable Path file, GatewayOptions access) {
      Limits.check(fromMs() <= toMs(), "--from is after --to");
      Optional<HttpGateway> server = file == null ? access.server() : Optional.empty();
      Limits.check(
          server.isEmpty() || !noSnapshots, "--no-snapshots needs the topics; give --bootstrap");
      return server;
    }

    Map<String, Object> query() {
      return RemoteHistory.query(pool, fromMs(), toMs());
    }

    /** State rests on earlier records, so some are still read; callers filter on this. */
    long fromMs() {
      return fromMs == null ? Long.MIN_VALUE : fromMs;
    }

    long toMs() {
      return toMs == null ? History.END : toMs;
    }

    /** Brings the end of the range forward to this time, if it is earlier. */
    void stopAt(long timeMs) {
      toMs = Math.min(toMs(), timeMs);
    }

    @Nullable String pool() {
      return pool;
    }

    boolean covers(long timeMs) {
      return fromMs() <= timeMs && timeMs <= toMs();
    }
  }

  History open(Supplier<Deployment> deployment) throws IOException {
    return scope.open(file, deployment);
  }

  static History open(
      @Nullable Path file, Supplier<Deployment> deployment, @Nullable String pool, long toMs)
      throws IOException {
    if (file == null) {
      return History.of(deployment.get(), pool, toMs);
    }
    if (Folder.isUri(file.toString())) {
      // A path has lost the second slash.
      String uri = file.toString().replaceFirst("(?<!^file):/", "://");
      return History.of(Archive.at(uri, deployment.get().flink()), pool, toMs);
    }
    return History.of(file, pool, toMs);
  }

  /** An ISO date or time, or a span after time 0, which is where simulations start. */
  static final class Time implements CommandLine.ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return Times.parseMs(text, 0);
    }
  }

  Optional<HttpGateway> server(GatewayOptions access) {
    return scope.server(file, access);
  }

  boolean isLive() {
    return file == null;
  }

  Scope scope() {
    return scope;
  }
}
