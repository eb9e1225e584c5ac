package dev.sluice.command;

import dev.sluice.account.GpuHours;
import dev.sluice.client.HttpGateway;
import dev.sluice.config.Names;
import dev.sluice.options.Terminal;
import dev.sluice.server.api.RemoteHistory;
import dev.sluice.workload.CsvOut;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice usage}. */
@Command(
    name = "usage",
    description = "Shows GPU-hours held, used and lost, per team or per job.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  sluice usage --from 2026-03-01 --to 2026-04-01",
      "  sluice usage history.avro --by job --csv hours.csv"
    })
final class UsageCommand implements Callable<Integer> {
  enum By {
    TEAM,
    JOB
  }

  @Mixin HistoryOptions history;

  @Option(names = "--by", paramLabel = "team|job", description = "Default: team.")
  By by = By.TEAM;

  @Option(names = "--csv", paramLabel = "OUT", description = "Also write the table as CSV.")
  @Nullable Path csv;

  @Mixin GatewayOptions access;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    List<GpuHours> rows = rows();
    if (csv != null) {
      try (CsvOut file =
          CsvOut.create(
              csv, "pool", "team", "job", "held_gpu_h", "used_gpu_h", "lost_gpu_h", "busy_gpu_h")) {
        rows.forEach(
            row ->
                file.row(
                    row.pool(),
                    row.team(),
                    row.job(),
                    row.held(),
                    row.used(),
                    row.lost(),
                    row.busy()));
      }
    }
    TextTable table =
        new TextTable(
            "POOL",
            "TEAM",
            by == By.JOB ? "JOB" : "",
            "HELD GPU-H",
            "USED",
            "LOST",
            "MEASURED BUSY");
    rows.forEach(
        row ->
            table.row(
                row.pool(),
                row.team(),
                row.job(),
                hours(row.held()),
                hours(row.used()),
                hours(row.lost()),
                hours(row.busy())));
    output.print(Map.of("gpu_hours", rows), table::print);
    return Terminal.OK;
  }

  private List<GpuHours> rows() throws IOException {
    HistoryOptions.Scope scope = history.scope();
    Optional<HttpGateway> server = history.server(access);
    if (server.isPresent()) {
      return RemoteHistory.usage(server.get(), Names.of(by), scope.query());
    }
    List<GpuHours> jobs =
        GpuHours.byJob(scope.accounted(history.open(access.config::deployment)), scope.fromMs());
    return by == By.JOB ? jobs : GpuHours.byTeam(jobs);
  }

  private static String hours(@Nullable Double hours) {
    return hours == null ? "" : String.format(Locale.ROOT, "%.2f", hours);
  }
}
