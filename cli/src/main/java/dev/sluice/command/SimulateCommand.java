package dev.sluice.command;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.sluice.account.Figures;
import dev.sluice.account.JobsCsv;
import dev.sluice.account.Waits;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Limits;
import dev.sluice.config.Spans;
import dev.sluice.fleet.NodeRow;
import dev.sluice.fleet.Scenario;
import dev.sluice.options.ConfigOptions;
import dev.sluice.options.Terminal;
import dev.sluice.sim.Trial;
import dev.sluice.sim.Workloads;
import dev.sluice.workload.Curve;
import dev.sluice.workload.CurveFile;
import dev.sluice.workload.JobFile;
import dev.sluice.workload.PlainTime;
import dev.sluice.workload.Workload;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice simulate}. */
@Command(
    name = "simulate",
    description = "Runs the engine on a job file, on a virtual clock.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  sluice simulate --jobs jobs.csv --cluster 8x4",
      "  sluice simulate --jobs sacct.txt --nodes nodes.csv --policy fifo,tiresias,learned",
      "  sluice simulate --jobs philly.csv --where cluster=0e4a51 --cluster 1x64 --ideal"
    })
final class SimulateCommand implements Callable<Integer> {

  /**
   * A single run's figures stand at the top; several stand in {@code runs}. {@code slurm} has the
   * waits that the jobs really had.
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Result(
      @JsonUnwrapped @Nullable Figures only,
      @Nullable List<Figures> runs,
      Map<String, Integer> skipped,
      @Nullable Waits slurm) {}

  @Option(
      names = "--jobs",
      paramLabel = "FILE",
      required = true,
      description = "A job file: ours, a Tiresias, Philly or openb trace, or an sacct export.")
  Path jobs;

  @Option(
      names = "--where",
      paramLabel = "COLUMN=VALUE",
      description = "Keep only the rows with this value.")
  List<String> where = List.of();

  @Option(
      names = "--time-unit",
      paramLabel = "UNIT",
      description =
          "Of the job file's times that are plain numbers: us, ms, s (the default), min or h.")
  PlainTime timeUnit = PlainTime.S;

  @Mixin ClusterOptions cluster;
  @Mixin VariantOptions variants;

  @Option(
      names = "--ideal",
      description =
          "The papers' world: free, instant stops and starts; no minimum run time, budget or reservation; whole seconds.")
  boolean ideal;

  @Option(
      names = "--checkpoint-every",
      paramLabel = "SPAN",
      description =
          "A job that resumes loses its work since the last multiple of this. Default: it loses none.")
  String checkpointEvery = "0";

  @Option(
      names = "--speedup",
      paramLabel = "FILE",
      description = "Speed-up curves, for jobs that name one and for --elastic.")
  @Nullable Path speedup;

  @Option(
      names = "--elastic",
      description =
          "Let rigid jobs run on 1 worker up to 4 times as many as they ask, taking the curves in turn.")
  boolean elastic;

  @Option(
      names = "--history",
      paramLabel = "OUT",
      description = "Write the history, for audit, why, whatif and report.")
  @Nullable Path history;

  @Option(names = "--out", paramLabel = "FILE", description = "Write one CSV row for each job.")
  @Nullable Path csv;

  @Mixin ConfigOptions config;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    List<Map<String, String>> changes = variants.variants(config.values());
    Limits.check(
        history == null || changes.size() == 1, "--history takes one policy and one placement");
    List<NodeRow> nodes =
        cluster
            .nodes()
            .orElseThrow(
                () -> new BadInputException("give the nodes, with --cluster NxG or --nodes FILE"));
    Workload workload = JobFile.read(jobs, where, timeUnit);
    List<Curve> curves = speedup == null ? List.of() : CurveFile.read(speedup);
    Scenario scenario =
        new Scenario(
            ideal ? Scenario.IDEAL : Map.of(),
            Workloads.events(
                nodes,
                Workloads.checkpointing(
                    Workloads.submissions(workload.jobs(), nodes, curves, elastic),
                    Spans.parseMs(checkpointEvery))),
            ideal);
    Map<String, Long> slurmWaitsMs = new HashMap<>();
    workload
        .jobs()
        .forEach(row -> row.actualWaitMs().ifPresent(ms -> slurmWaitsMs.put(row.id(), ms)));

    List<Figures> runs = new ArrayList<>();
    try (JobsCsv rows = csv == null ? null : new JobsCsv(csv)) {
      for (Map<String, String> change : changes) {
        Trial trial = Trials.run(scenario.with(change), history, output);
        runs.add(trial.figures());
        if (rows != null) {
          rows.add(variants.key(trial.figures()), trial.accounts().jobs(), slurmWaitsMs);
        }
      }
    }
    Result result =
        new Result(
            runs.size() == 1 ? runs.get(0) : null,
            runs.size() == 1 ? null : runs,
            workload.skipped(),
            Waits.of(slurmWaitsMs.values().stream().mapToLong(Long::longValue)));
    output.print(result, out -> print(result, changes, runs, out));
    return runs.stream().allMatch(run -> run.violations() == 0)
        ? Terminal.OK
        : Terminal.CHECK_FAILED;
  }

  private void print(
      Result result, List<Map<String, String>> changes, List<Figures> runs, PrintWriter out) {
    FiguresTable table = new FiguresTable();
    for (int i = 0; i < runs.size(); i++) {
      table.row(variants.name(changes.get(i)), runs.get(i));
    }
    table.print(out);
    if (result.slurm != null) {
      out.println(
          "Under Slurm these jobs waited "
              + FiguresTable.span(result.slurm.meanWaitS())
              + " on average, and "
              + FiguresTable.span(result.slurm.maxWaitS())
              + " at most.");
    }
    result.skipped.forEach(
        (reason, rows) ->
            out.println("Skipped " + rows + (rows == 1 ? " row: " : " rows: ") + reason + "."));
  }
}
