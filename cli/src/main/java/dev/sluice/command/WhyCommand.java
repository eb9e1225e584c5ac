package dev.sluice.command;

import dev.sluice.audit.Biography;
import dev.sluice.audit.Life;
import dev.sluice.client.HttpGateway;
import dev.sluice.config.Spans;
import dev.sluice.history.History;
import dev.sluice.options.Terminal;
import dev.sluice.server.api.RemoteHistory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice why}. */
@Command(
    name = "why",
    description =
        "Tells a job's life: what it waited for, who displaced it, and why it ran where it did.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  sluice why train-7",
      "  sluice why train-7 --at 2026-03-01T14:30",
      "  sluice why 42 history.avro --at 36h"
    })
final class WhyCommand implements Callable<Integer> {
  /** Earlier times are a simulation's, which start at 0. */
  private static final long DATES_FROM_MS = 1_000_000_000_000L;

  record Result(String job, String state, List<Biography.Event> timeline) {}

  @Parameters(index = "0", paramLabel = "JOB", description = "The job's id.")
  String job;

  @Parameters(index = "1", arity = "0..1", paramLabel = "FILE", description = HistoryOptions.FILE)
  @Nullable Path file;

  @Mixin HistoryOptions.Scope scope;

  @Option(
      names = "--at",
      paramLabel = "TIME",
      converter = HistoryOptions.Time.class,
      description = "As things stood at this time.")
  long atMs = History.END;

  @Mixin GatewayOptions access;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {

    scope.stopAt(atMs);
    Optional<HttpGateway> server = scope.server(file, access);
    Life life =
        server.isPresent()
            ? RemoteHistory.life(server.get(), job, scope.query())
            : Life.of(
                scope.open(file, access.config::deployment),
                job,
                scope.snapshotBeforeMs(History.END),
                scope.fromMs(),
                scope.toMs());
    life.problems().forEach(problem -> output.warn("The history is not whole: " + problem));
    List<Biography.Event> timeline = life.timeline();
    TextTable table = new TextTable("TIME", "SEQ", "WHAT HAPPENED");
    timeline.forEach(event -> table.row(time(event.timeMs()), event.seq(), event.text()));
    output.print(
        new Result(job, life.state(), timeline),
        out -> {
          table.print(out);
          out.println(
              Terminal.plain(
                  (scope.toMs() == History.END ? "Now: " : "At " + time(scope.toMs()) + ": ")
                      + life.state()
                      + "."));
          if (life.sinceMs() != null) {
            out.println(
                "Read from a snapshot of "
                    + time(life.sinceMs())
                    + ". --no-snapshots also finds earlier jobs of this id.");
          }
        });
    return Terminal.OK;
  }

  static String time(long timeMs) {
    return timeMs < DATES_FROM_MS ? Spans.format(timeMs) : Spans.formatTime(timeMs);
  }
}
