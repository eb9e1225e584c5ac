package dev.sluice.command;

import static java.util.stream.Collectors.joining;

import dev.sluice.account.Accounts;
import dev.sluice.account.Figures;
import dev.sluice.audit.Audit;
import dev.sluice.config.Deployment;
import dev.sluice.config.Names;
import dev.sluice.config.PolicyName;
import dev.sluice.config.Settings;
import dev.sluice.demo.Script;
import dev.sluice.demo.ScriptPlayer;
import dev.sluice.fleet.NodeRow;
import dev.sluice.fleet.Simulation;
import dev.sluice.history.History;
import dev.sluice.history.HistoryWriter;
import dev.sluice.local.LocalStack;
import dev.sluice.options.Terminal;
import dev.sluice.report.Findings;
import dev.sluice.report.Report;
import dev.sluice.report.Survey;
import dev.sluice.server.Server;
import dev.sluice.sim.Workloads;
import dev.sluice.workload.JobFile;
import dev.sluice.workload.NodeFile;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice demo}. */
@Command(
    name = "demo",
    description = {
      "Runs a workload on real Kafka and Flink, with simulated nodes, in about a minute.",
      "It shows the decisions as they are made, audits them, and writes a report."
    },
    footerHeading = "%nExamples:%n",
    footer = {
      "  sluice demo --ui",
      "  sluice demo --jobs jobs.csv --cluster 2x4 --history demo.avro"
    })
final class DemoCommand implements Callable<Integer> {
  private static final String CLUSTER = "4x4";

  record Result(
      int jobs,
      int finished,
      Map<String, Long> decisions,
      long violations,
      long mismatches,
      @Nullable String report) {}

  @Option(
      names = "--jobs",
      paramLabel = "FILE",
      description = "A job file, whose times are shrunk. Default: a made-up working day.")
  @Nullable Path jobs;

  @Mixin ClusterOptions cluster;

  @Option(
      names = "--history",
      paramLabel = "OUT",
      description = "Keep the history, for audit, why, whatif and report.")
  @Nullable Path history;

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "A pool's setting, as it would be before the times are shrunk.")
  Map<String, String> settings = new LinkedHashMap<>();

  @Option(
      names = "--report",
      paramLabel = "OUT",
      description = "Where the HTML report goes. Default: ${DEFAULT-VALUE}.")
  Path reportFile = Path.of(ReportCommand.DEFAULT_FILE);

  @Mixin UiCommand.Beside ui;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    Script script = script();
    Report report = new Report(reportFile);
    Path directory = Files.createTempDirectory("sluice-demo");

    Path file = history != null ? history : directory.resolve("history.avro");
    Accounts accounts = new Accounts();
    Map<String, Long> decisions;
    try (Server page = ui.open();
        HistoryWriter writer = new HistoryWriter(file, List.of(Simulation.POOL), Map.of())) {
      output.err().println("Starting Kafka and Flink on loopback...");
      try (LocalStack stack = LocalStack.start(directory, new Deployment(script.settings()))) {
        stack.awaitReady(Duration.ofMinutes(2));
        PrintWriter story = output.isJson() ? output.err() : output.out();
        story.println(
            script.jobs().size()
                + " jobs, "
                + script.nodes().size()
                + " simulated nodes, policy "
                + Names.of(Settings.POLICY.in(script.settings()))
                + ".");
        if (page != null) {
          page.show(stack.deployment());
          story.println("Watch it at " + page.url());
        }
        decisions =
            new ScriptPlayer(script, line -> story.println(Terminal.plain(line))).play(stack);
        writer.finish(
            History.of(stack.deployment(), null, History.END)
                .read(accounts.andThen(writer))
                .problems());
      }
      return conclude(script, History.of(file, null, History.END), accounts, decisions, report);
    } finally {
      PathUtils.deleteDirectory(directory);
    }
  }

  private Script script() {
    List<NodeRow> nodes = cluster.nodes().orElseGet(() -> NodeFile.uniform(CLUSTER));
    int gpus = nodes.stream().mapToInt(NodeRow::gpus).sum();
    Map<String, String> all =
        new TreeMap<>(jobs == null ? Script.workingDaySettings(gpus) : Map.of());
    all.put(Settings.POLICY.key(), Names.of(PolicyName.ELASTIC_TIRESIAS));
    all.putAll(settings);
    return Script.shrunk(
        nodes,
        jobs == null
            ? Script.workingDay(gpus)
            : Workloads.submissions(JobFile.read(jobs, List.of()).jobs(), nodes, List.of(), false),
        all);
  }

  private int conclude(
      Script script, History played, Accounts accounts, Map<String, Long> decisions, Report report)
      throws IOException {
    Audit audit = Audit.of(played, true);
    Figures figures = Figures.of(accounts, audit.violations());
    // A history that fails its audit may be one that a report cannot follow.
    if (audit.passed()) {
      report.write(
          Findings.of(Survey.of(played, Long.MIN_VALUE, History.END, audit, "demo"))
              .noting("The nodes were simulated, and the jobs' times shrunk."));
    }
    String written = audit.passed() ? reportFile.toAbsolutePath().toString() : null;
    output.print(
        new Result(
            script.jobs().size(),
            figures.finished(),
            decisions,
            audit.violations(),
            audit.mismatches(),
            written),
        out -> {
          out.println();
          out.println(
              figures.finished()
                  + " of "
                  + script.jobs().size()
                  + " jobs finished in "
                  + FiguresTable.span(figures.makespanS())
                  + ".");
          out.println(
              "Decisions: "
                  + Stream.of("place", "demote", "promote", "compact", "resize", "preempt")
                      .map(kind -> decisions.getOrDefault(kind, 0L) + " " + kind)
                      .collect(joining(", "))
                  + ".");
          AuditCommand.print(audit, out);
          if (written != null) {
            out.println("Report: " + Terminal.plain(written));
          }
        });
    return audit.passed() && figures.finished() == script.jobs().size()
        ? Terminal.OK
        : Terminal.CHECK_FAILED;
  }
}
