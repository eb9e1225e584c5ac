package dev.sluice.command;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.account.Figures;
import dev.sluice.config.Limits;
import dev.sluice.config.Names;
import dev.sluice.fleet.NodeRow;
import dev.sluice.fleet.Scenario;
import dev.sluice.options.ConfigOptions;
import dev.sluice.options.Terminal;
import dev.sluice.sim.Trial;
import dev.sluice.whatif.Comparison;
import dev.sluice.whatif.Replay;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code sluice whatif}. */
@Command(
    name = "whatif",
    description =
        "Runs a history's workload again under another policy, placement, setting or cluster.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  sluice whatif --policy learned",
      "  sluice whatif history.avro --policy fifo,learned --cluster 16x8",
      "  sluice whatif --set tiresias.promote-factor=off --from 2026-03-01"
    })
final class WhatifCommand implements Callable<Integer> {
  private static final String UNFINISHED =
      "are still running when the history ends, and are left out of the figures on every side";

  /** {@code whatif} is the first run. If there are several, all are in {@code runs}. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Result(
      Figures actual,
      Figures whatif,
      @Nullable List<Figures> runs,
      long unfinished,
      String unfinishedTreatment,
      Figures unchanged,
      double missS,
      int compared,
      int neverEnded,
      List<String> verdicts) {}

  @Mixin HistoryOptions history;
  @Mixin VariantOptions variants;
  @Mixin ClusterOptions cluster;

  @Option(
      names = "--history",
      paramLabel = "OUT",
      description = "Write the history that would have been.")
  @Nullable Path out;

  @Mixin ConfigOptions config;
  @Mixin Output output;

  @Override
  public Integer call() throws IOException {
    List<Map<String, String>> changes = variants.variants(config, history.isLive());
    Limits.check(
        out == null || changes.size() == 1, "--history takes one policy and one placement");
    Optional<List<NodeRow>> nodes = cluster.nodes();
    Replay replay = new Replay(history.scope().accounted(history.open(config::deployment)));
    List<Trial> trials = new ArrayList<>();
    Scenario asItWas = replay.unchanged();
    Trial unchanged = null;
    for (Map<String, String> change : changes) {
      Scenario scenario = replay.scenario(change, nodes);
      trials.add(Trials.run(scenario, out, output));
      unchanged = scenario.equals(asItWas) ? trials.get(trials.size() - 1) : unchanged;
    }
    Comparison comparison =
        replay.compare(
            unchanged != null ? unchanged : Trials.run(asItWas, null, output),
            trials,
            history.scope().fromMs());
    List<Figures> runs = comparison.whatifs().stream().map(Comparison.Side::figures).toList();
    Result result =
        new Result(
            comparison.actual().figures(),
            runs.get(0),
            runs.size() > 1 ? runs : null,
            comparison.unfinished(),
            UNFINISHED,
            comparison.unchanged().figures(),
            comparison.missS(),
            comparison.compared(),
            comparison.neverEnded(),
            comparison.whatifs().stream().map(comparison::verdict).map(Names::of).toList());
    List<String> names =
        changes.stream()
            .map(change -> variants.name(change, replay.settings(), cluster.name()))
            .toList();
    output.print(result, text -> print(comparison, names, text));
    return runs.stream().allMatch(run -> run.violations() == 0)
        ? Terminal.OK
        : Terminal.CHECK_FAILED;
  }

  private void print(Comparison comparison, List<String> names, PrintWriter text) {
    Figures actual = comparison.actual().figures();
    FiguresTable table =
        new FiguresTable()
            .row("actual: " + variants.key(actual), actual)
            .row("simulated unchanged", comparison.unchanged().figures());
    List<String> answers = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      Comparison.Side whatif = comparison.whatifs().get(i);
      table.row("what if: " + names.get(i), whatif.figures());
      answers.add(comparison.answer(names.get(i), whatif));
    }
    table.print(text);
    text.println();
    answers.forEach(answer -> text.println(Terminal.plain(answer)));
    comparison.caveats().forEach(text::println);
  }
}
