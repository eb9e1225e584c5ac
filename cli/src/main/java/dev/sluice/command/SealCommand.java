package dev.sluice.command;

import dev.sluice.history.History;
import dev.sluice.history.Seal;
import dev.sluice.options.ConfigOptions;
import dev.sluice.options.Terminal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice seal}. */
@Command(
    name = "seal",
    description = {
      "Prints one string that commits to the history so far.",
      "Keep it where those who run the cluster cannot change it. `audit --seal` checks it."
    },
    footerHeading = "%nExamples:%n",
    footer = {"  sluice seal", "  sluice seal history.avro --pool research"})
final class SealCommand implements Callable<Integer> {
  record Result(String seal, long entries, long decisions, List<String> problems) {}

  @Parameters(arity = "0..1", paramLabel = "FILE", description = HistoryOptions.FILE)
  @Nullable Path file;

  @Option(names = "--pool", paramLabel = "NAME", description = "Only this pool.")
  @Nullable String pool;

  @Option(
      names = "--to",
      paramLabel = "TIME",
      converter = HistoryOptions.Time.class,
      description = "Only what happened up to this time.")
  long toMs = History.END;

  @Mixin ConfigOptions config;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    Seal.Maker maker = new Seal.Maker();
    History.Summary summary = HistoryOptions.open(file, config::deployment, pool, toMs).read(maker);
    summary.problems().forEach(problem -> output.warn("Not whole: " + problem));
    String seal = maker.seal().toString();
    output.printLine(
        new Result(seal, summary.entries(), summary.decisions(), summary.problems()), seal);
    return summary.problems().isEmpty() ? Terminal.OK : Terminal.CHECK_FAILED;
  }
}
