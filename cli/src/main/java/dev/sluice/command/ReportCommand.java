package dev.sluice.command;

import dev.sluice.account.Figures;
import dev.sluice.audit.Audit;
import dev.sluice.config.Limits;
import dev.sluice.fleet.NodeRow;
import dev.sluice.history.History;
import dev.sluice.options.ConfigOptions;
import dev.sluice.options.Terminal;
import dev.sluice.report.Findings;
import dev.sluice.report.Report;
import dev.sluice.report.Run;
import dev.sluice.report.Survey;
import dev.sluice.sim.Trial;
import dev.sluice.whatif.Comparison;
import dev.sluice.whatif.Replay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code sluice report}. */
@Command(
    name = "report",
    description = {
      "Writes one self-contained HTML page about a history.",
      "It compares several files, or a history with what other policies, placements or nodes would have done."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  sluice report --pool research --from 2026-03-01 --out march.html",
      "  sluice report before.avro after.avro --out change.html",
      "  sluice report history.avro --policy fifo,learned --out policies.html"
    })
final class ReportCommand implements Callable<Integer> {
  static final String DEFAULT_FILE = "sluice-report.html";

  record Shown(String name, Figures figures, List<String> leftOut) {}

  record Result(String report, List<Shown> runs, List<String> warnings, List<String> answer) {}

  @Parameters(paramLabel = "FILE", description = "History files. Default: the live topics.")
  List<Path> files = List.of();

  @Option(names = "--out", paramLabel = "OUT", description = "Default: ${DEFAULT-VALUE}.")
  Path out = Path.of(DEFAULT_FILE);

  @Option(
      names = "--check-only",
      description = "Do not derive the decisions again, which is faster. The page says so.")
  boolean checkOnly;

  @Mixin HistoryOptions.Scope scope;
  @Mixin VariantOptions variants;
  @Mixin ClusterOptions cluster;
  @Mixin ConfigOptions config;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    Report report = new Report(out);
    for (Path file : files) {
      Limits.check(
          !Files.exists(out) || !Files.exists(file) || !Files.isSameFile(file, out),
          "--out would replace the history " + file);
    }
    List<Map<String, String>> changes = variants.variants(config, files.isEmpty());
    Optional<List<NodeRow>> nodes = cluster.nodes();
    Findings findings;
    if (nodes.isPresent() || !changes.equals(List.of(Map.<String, String>of()))) {
      Limits.check(
          files.size() <= 1, "other policies, settings or nodes can be tried on one history only");
      findings = compare(open(files.isEmpty() ? null : files.get(0)), changes, nodes);
    } else {
      List<Run> runs = new ArrayList<>(files.isEmpty() ? survey(open(null), "live") : List.of());
      for (Path file : files) {
        runs.addAll(survey(open(file), name(file)));
      }
      findings = Findings.of(runs);
    }
    report.write(findings);
    print(findings);
    return Terminal.OK;
  }

  private History open(@Nullable Path file) throws IOException {
    return scope.accounted(scope.open(file, config::deployment));
  }

  private List<Run> survey(History history, String name) throws IOException {
    Audit audit = Audit.of(history, !checkOnly);
    List<Run> runs = Survey.of(history, scope.fromMs(), scope.toMs(), audit, name);
    Limits.check(
        !runs.isEmpty(),
        name
            + ": the history "
            + (audit.entries() > 0
                ? "ends before --from"
                : scope.toMs() == History.END ? "is empty" : "has nothing up to --to"));
    return runs;
  }

  private void print(Findings findings) {
    List<Shown> runs =
        findings.runs().stream()
            .map(run -> new Shown(run.name(), run.figures(), run.leftOut()))
            .toList();
    List<String> lines = new ArrayList<>(List.of("Wrote " + out.toAbsolutePath()));
    findings.warnings().forEach(warning -> lines.add("Warning: " + warning));
    lines.addAll(findings.answer());
    runs.forEach(run -> run.leftOut.forEach(note -> lines.add(run.name + ": " + note)));
    output.print(
        new Result(out.toAbsolutePath().toString(), runs, findings.warnings(), findings.answer()),
        text -> lines.forEach(line -> text.println(Terminal.plain(line))));
  }

  private String name(Path file) {
    long namesakes =
        files.stream()
            .filter(other -> Objects.equals(other.getFileName(), file.getFileName()))
            .count();
    return String.valueOf(namesakes == 1 ? file.getFileName() : file);
  }

  private Findings compare(
      History history, List<Map<String, String>> changes, Optional<List<NodeRow>> nodes)
      throws IOException {
    history.onlyPool();
    Run actual = survey(history, files.isEmpty() ? "live" : name(files.get(0))).get(0);
    if (!actual.hadJobs()) {
      return Findings.of(List.of(actual)).noting("With no jobs, there is no what-if to run.");
    }
    Replay replay = new Replay(history);
    List<String> names = new ArrayList<>();
    List<Trial> trials = new ArrayList<>();
    List<Run> whatifs = new ArrayList<>();
    for (Map<String, String> change : changes) {
      String name = variants.name(change, replay.settings(), cluster.name());
      Survey survey = new Survey(scope.fromMs());
      trials.add(Trials.run(replay.scenario(change, nodes), null, output, survey));
      whatifs.add(survey.finish("what if: " + name));
      names.add(name);
    }
    Comparison comparison =
        replay.compare(Trials.run(replay.unchanged(), null, output), trials, scope.fromMs());
    return Findings.of(
        actual.named("actual: " + variants.key(actual.figures())), whatifs, names, comparison);
  }
}
