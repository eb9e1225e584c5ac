package dev.sluice.command;

import dev.sluice.history.History;
import dev.sluice.history.HistoryWriter;
import dev.sluice.options.ConfigOptions;
import dev.sluice.options.Terminal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice export}. */
@Command(
    name = "export",
    description = "Copies the journal and the decisions into one compressed file.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  sluice export history.avro",
      "  sluice export --pool research --to 2026-03-01 february.avro"
    })
final class ExportCommand implements Callable<Integer> {
  @Parameters(paramLabel = "OUT", description = "The file to write.")
  Path file;

  @Option(names = "--pool", paramLabel = "NAME", description = "Only this pool.")
  @Nullable String pool;

  @Option(
      names = "--to",
      paramLabel = "TIME",
      converter = HistoryOptions.Time.class,
      description =
          "Stop at this time, such as 2026-03-01T14:30 (UTC). A history always starts at the beginning.")
  long toMs = History.END;

  @Mixin ConfigOptions config;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    History history = History.of(config.deployment(), pool, toMs);
    try (var writer = new HistoryWriter(file, history.pools(), history.metadata())) {
      History.Summary summary = history.read(writer);
      writer.finish(summary.problems());
      output.printLine(
          summary,
          "Wrote %s entries and %s decisions to %s."
              .formatted(summary.entries(), summary.decisions(), file));
      summary.problems().forEach(problem -> output.warn("Not whole: " + problem));
      return summary.problems().isEmpty() ? Terminal.OK : Terminal.CHECK_FAILED;
    }
  }
}
